#!/usr/bin/env bash
# Usage: build-qemu.sh DIR CPU [SOURCE]
#
# Patches and builds QEMU for one guest CPU in DIR, unless that has been done. It leaves qemu.a, for
# the runtime to be linked with, and the system calls' numbers and names. SOURCE is a tarball or a
# folder of QEMU's source; without it, the source is downloaded to a folder beside DIR.
set -euo pipefail
shopt -s inherit_errexit

readonly dir=$1 cpu=$2 given_source=${3:-}
here=$(dirname "$(realpath "$0")")
readonly here executor=$here/../executors/qemu downloads=${dir%/*}/downloads
# shellcheck source=cmake/fetch-qemu.sh
source "$here/fetch-qemu.sh"

build() {
  local source=$given_source patch
  [[ -n $source ]] || source=$(download_qemu "$downloads")
  unpack_qemu "$source" "$dir/source"
  provide_meson "$dir/source" "$downloads"
  cp "$executor/runtime/hooks.h" "$dir/source/include/braid-hooks.h"
  for patch in "$executor"/patches/*.patch; do
    patch --directory "$dir/source" --strip 1 --fuzz 0 --no-backup-if-mismatch <"$patch"
  done

  mkdir "$dir/build"
  cd "$dir/build"
  ../source/configure --python=/usr/bin/python3 --target-list="$cpu-linux-user" \
    --without-default-features --disable-download --disable-docs --disable-tools \
    --disable-werror --disable-debug-info --disable-install-blobs --disable-qom-cast-debug

  # Everything that QEMU's own link would take. That link cannot work without the runtime.
  local objects
  mapfile -t objects < <(ninja -t query "qemu-$cpu" | awk '$1 ~ /\.o$/ { print $1 }')
  ninja "${objects[@]}" libqemuutil.a
  cp "libqemu-$cpu-linux-user.a.p"/syscall*_nr.h "$dir/syscall_numbers.h"
  sed -nE 's/^#define TARGET_NR_(\w+)\s+(.*)/{\2, "\1"},/p' "$dir/syscall_numbers.h" \
    >"$dir/syscall_names.inc"
  # As one object, so that a link takes all of it: QEMU's modules register from constructors.
  ld --relocatable --output qemu.o "${objects[@]}" libqemuutil.a
  ar rcs qemu.a qemu.o
  mv qemu.a "$dir/qemu.a"
}

mkdir -p "$downloads"
exec 9>"$downloads/lock"
flock 9
[[ -e $dir/qemu.a ]] && exit

echo "Building QEMU for $cpu, once, in $dir"
rm -rf "$dir"
mkdir -p "$dir"
trap '[[ -e $dir/qemu.a ]] || {
  tail -n 30 "$dir/log"
  echo "QEMU could not be built; the whole log is $dir/log."
  echo "To build without a network, set BRAID_QEMU_SOURCE to a tarball or folder of QEMU 10.0.x."
} >&3' EXIT
exec 3>&2 >"$dir/log" 2>&1
build
