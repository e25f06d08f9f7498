# shellcheck shell=bash disable=SC2034  # The variables are for the scripts that source this.
# Shared by ./dev and the scripts that it calls, which set `root` first.
: "${root:?}"

# Not the first on PATH: the test packages are installed for the distribution's own.
system_python=/usr/bin/python3

build_packages=(g++ cmake ninja-build ccache libcli11-dev libfmt-dev nlohmann-json3-dev
  libtomlplusplus-dev libssl-dev liblzma-dev libzstd-dev zlib1g-dev libgtest-dev libgmock-dev
  librapidcheck-dev libarchive-dev libbz2-dev libcurl4-openssl-dev libisal-dev libre2-dev dpkg-dev
  make nasm python3-six unicode-data libstb-dev)
test_packages=(python3 python3-pytest python3-jsonschema gcc binutils zstd xz-utils bzip2
  openssl tmux)

# Installs those of the named packages that are missing. Says nothing on standard output, which
# belongs to accelup under `./dev run`.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: this is not Debian or Ubuntu; install the equivalents of: $*" >&2
    return 0
  fi
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)) && [[ -n ${ACCELUP_NEVER_SUDO:-} ]]; then
    echo "dev: first run: sudo apt-get install ${missing[*]}" >&2
    return 2
  fi
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Builds targets of the release preset. The variables that accelup is there to diagnose are taken
# from the tools, so that `LD_LIBRARY_PATH=/broken ./dev run` breaks only what it is meant to.
build() (
  unset LD_LIBRARY_PATH LD_PRELOAD
  need_packages "${build_packages[@]}"
  cd "$root" || exit
  local libraries=
  if command -v dpkg-query >/dev/null; then
    libraries=$(scripts/static-libraries.sh) ||
      echo "dev: static curl and ISA-L could not be built; using the shared ones" >&2
  fi
  if [[ ! -f build/release/build.ninja ]] || ! grep -qF "$libraries" build/release/build.ninja; then
    cmake --preset release >&2
  fi
  local quiet=()
  [[ -t 2 ]] || quiet=(--quiet)
  ninja -C build/release -j "$(nproc)" "${quiet[@]}" "$@" >&2
)

# Cross-builds targets for Windows into build/windows.
build_for_windows() (
  unset LD_LIBRARY_PATH LD_PRELOAD
  need_packages "${build_packages[@]}" googletest
  cd "$root" || exit
  local toolchain
  toolchain=$(scripts/windows-toolchain.sh) || exit
  grep -qsF "$toolchain" build/windows/build.ninja || cmake --preset windows --fresh >&2
  local quiet=()
  [[ -t 2 ]] || quiet=(--quiet)
  ninja -C build/windows -j "$(nproc)" "${quiet[@]}" "$@" >&2
)
