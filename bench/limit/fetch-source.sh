#!/usr/bin/env bash
# Usage: fetch-source.sh PACKAGE. Unpacks Debian 12's source of it into the current folder.
set -euo pipefail
# shellcheck source=cmake/fetch-qemu.sh
source "$(dirname "$0")/../../cmake/fetch-qemu.sh"
apt_suites=(deb-src:bookworm)
private_apt source "$1"
