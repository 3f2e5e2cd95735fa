#!/usr/bin/env bash
# Usage: reuse_object.sh FOLDER COMPILER ARGUMENT...
#
# A compiler launcher. Compiling Braid again would take longer than all other tests together. So if
# FOLDER has the object that is asked for, the command only has to find every header.
set -euo pipefail
readonly folder=$1
shift

[[ $* =~ \ -o\ _deps/braid-build/([^ ]+) && -e $folder/${BASH_REMATCH[1]} ]] || exec "$@"
readonly object=${BASH_REMATCH[1]}
"$@" -E -fdirectives-only
cp "$folder/$object" "_deps/braid-build/$object"
