#!/usr/bin/env bash
# Sourced by build-qemu.sh: puts QEMU 10.0's source, and a Meson that can build it, in a folder.

readonly upstream_url=https://download.qemu.org/qemu-10.0.2.tar.xz
readonly upstream_sha256=ef786f2398cb5184600f69aef4d5d691efd44576a3cff4126d38d4c6fec87759

# What private_apt can see. A script that needs other packages sets them anew.
apt_suites=(deb-src:trixie deb:bookworm-backports)
apt_options=()

# Prints nothing on another system. Container images often have no package lists to ask.
# shellcheck disable=SC2016  # The dollars are apt's own.
debian_mirror() {
  [[ -e /usr/share/keyrings/debian-archive-keyring.gpg ]] || return 0
  {
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian'
    apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm'
  } 2>/dev/null | sed -n 1p
}

# Runs apt-get, in the current folder, on a state of its own: the system's is left alone, and apt
# still checks the signatures.
private_apt() {
  local state=$PWD/apt
  local options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Cache=$state/cache"
    -o "Dir::Etc::SourceParts=$state/parts" -o "Dir::State::Lists=$state/lists"
    -o "APT::Sandbox::User=$(id -un)" "${apt_options[@]}")
  if [[ ! -e $state/updated ]]; then
    local source suite
    source="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror)"
    mkdir -p "$state"/{lists/partial,cache/archives/partial,parts}
    for suite in "${apt_suites[@]}"; do
      echo "${suite%:*} $source ${suite#*:} main"
    done >"$state/sources.list"
    apt-get "${options[@]}" update
    touch "$state/updated"
  fi
  apt-get "${options[@]}" "$@"
}

# download_qemu DOWNLOADS: prints the path of a tarball, which is fetched only once.
download_qemu() (
  cd "$1" || exit
  if [[ ! -e qemu.tar.xz ]]; then
    if [[ -n $(debian_mirror) ]]; then
      private_apt source --download-only qemu >&2
      mv qemu_10.0.*.orig.tar.xz qemu.tar.xz
    else
      curl --fail --location --output unchecked.tar.xz "$upstream_url"
      echo "$upstream_sha256  unchecked.tar.xz" | sha256sum --check >&2
      mv unchecked.tar.xz qemu.tar.xz
    fi
  fi
  echo "$PWD/qemu.tar.xz"
)

# unpack_qemu TARBALL_OR_FOLDER DESTINATION
unpack_qemu() {
  mkdir -p "$2"
  if [[ -d $1 ]]; then
    cp -R "$1/." "$2"
  else
    tar --extract --file "$1" --directory "$2" --strip-components 1 --no-same-owner
  fi
  if [[ $(cat "$2/VERSION") != 10.0.* ]]; then
    echo "$1 is not QEMU 10.0.x, which Braid's patches are for" >&2
    return 1
  fi
}

# provide_meson SOURCE DOWNLOADS: Debian's tarball lacks the wheels that upstream's carries, and
# Debian 12's own Meson is too old.
provide_meson() {
  compgen -G "$1/python/wheels/meson-*.whl" >/dev/null && return
  sed -i '/^pycotap/d' "$1/pythondeps.toml"
  if /usr/bin/python3 -c 'from mesonbuild.coredata import version as v
assert [int(n) for n in v.split(".")[:2]] >= [1, 5]' 2>/dev/null; then
    return
  fi
  if [[ ! -d $2/meson ]]; then
    (cd "$2" && private_apt download meson/bookworm-backports &&
      dpkg -x meson_*.deb meson.partial && mv meson.partial meson)
  fi
  export PYTHONPATH=$2/meson/usr/lib/python3/dist-packages
}
