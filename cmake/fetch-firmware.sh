#!/usr/bin/env bash
# Usage: fetch-firmware.sh DIR [ARCHITECTURE]
#
# Unpacks Debian's BusyBox and musl in DIR/root, unless that has been done. They are for soft-float
# ARM by default. The tests make their firmware images from them. Nothing is installed.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=cmake/fetch-qemu.sh
source "$(dirname "$(realpath "$0")")/fetch-qemu.sh"
apt_suites=(deb:bookworm)
apt_options=(-o "APT::Architecture=${2:-armel}" -o "APT::Architectures=${2:-armel}"
  -o Dir::State::status=/dev/null)

mkdir -p "$1"
cd "$1"
exec 9>lock
flock 9
[[ -d root ]] && exit
private_apt download busybox musl musl-dev
for package in *.deb; do dpkg -x "$package" partial; done
mv partial root
rm -r apt ./*.deb
