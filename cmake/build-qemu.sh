#!/usr/bin/env bash
# Usage: build-qemu.sh DIR CPU [SOURCE]
#
# Patches and builds QEMU for one guest CPU in DIR, unless that has been done. All CPUs share the
# source and a third of the objects. It leaves CPU/qemu.a, for the runtime to be linked with, and a
# list of the CPU's system calls. SOURCE is a tarball or a folder of QEMU's source; without it, the
# source is downloaded to a folder beside DIR.
set -euo pipefail
shopt -s inherit_errexit

readonly dir=$1 cpu=$2 given_source=${3:-}
here=$(dirname "$(realpath "$0")")
readonly here emulator=$here/../emulator downloads=${dir%/*}/downloads
readonly targets=({x86_64,i386,arm,aarch64,mips,mipsel}-linux-user)
# shellcheck source=cmake/fetch-qemu.sh
source "$here/fetch-qemu.sh"

unpack() {
  local source=$given_source patch
  rm -rf "$dir/source" "$dir/build"
  [[ -n $source ]] || source=$(download_qemu "$downloads")
  unpack_qemu "$source" "$dir/source"
  cp "$emulator/hooks.h" "$dir/source/include/braid-hooks.h"
  for patch in "$emulator"/patches/*.patch; do
    patch --directory "$dir/source" --strip 1 --fuzz 0 --no-backup-if-mismatch <"$patch"
  done
}

configure() {
  ../source/configure --python=/usr/bin/python3 --target-list="${targets[*]}" \
    --without-default-features --enable-attr --disable-download --disable-docs --disable-tools \
    --disable-werror --disable-debug-info --disable-install-blobs --disable-qom-cast-debug
  touch "$dir/configured"
}

# For each of the guest's calls, the host's number for the call of that name, or -1.
list_system_calls() {
  sed -nE 's/^#define TARGET_NR_(\w+)\s.*/\1/p' "libqemu-$cpu-linux-user.a.p"/syscall*_nr.h |
    while read -r name; do
      printf '#ifdef __NR_%s\nSYSCALL(%s, __NR_%s)\n#else\nSYSCALL(%s, -1)\n#endif\n' \
        "$name" "$name" "$name" "$name"
    done
}

build() {
  {
    flock 8
    [[ -e $dir/configured ]] || unpack
    provide_meson "$dir/source" "$downloads"
  } 8>"$downloads/lock"
  mkdir -p "$dir/build" "$dir/$cpu"
  cd "$dir/build"
  [[ -e $dir/configured ]] || configure

  # Everything that QEMU's own link would take. That link cannot work without the runtime.
  local objects
  mapfile -t objects < <(ninja -t query "qemu-$cpu" | awk '$1 ~ /\.o$/ { print $1 }')
  ninja "${objects[@]}" libqemuutil.a
  list_system_calls >"$dir/$cpu/syscalls.inc"
  # As one object, so that a link takes all of it: QEMU's modules register from constructors.
  ld --relocatable --output qemu.o "${objects[@]}" libqemuutil.a
  ar rcs qemu.a qemu.o
  mv qemu.a "$dir/$cpu/qemu.a"
}

[[ -e $dir/$cpu/qemu.a ]] && exit
mkdir -p "$downloads" "$dir"
exec 9>"$dir/lock"
flock 9
[[ -e $dir/$cpu/qemu.a ]] && exit

echo "Building QEMU for $cpu, once, in $dir"
trap '[[ -e $dir/$cpu/qemu.a ]] || {
  tail -n 30 "$dir/log"
  echo "QEMU could not be built; the whole log is $dir/log."
  echo "To build without a network, set BRAID_QEMU_SOURCE to a tarball or folder of QEMU 10.0.x."
} >&3' EXIT
exec 3>&2 >"$dir/log" 2>&1
build
