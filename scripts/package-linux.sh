#!/usr/bin/env bash
# Builds one Linux executable that needs only glibc 2.17, for x86_64 or aarch64. Prints its path.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/common.sh
source "$root/scripts/common.sh"
# shellcheck source=scripts/debian-sources.sh
source "$root/scripts/debian-sources.sh"
cd "$root"

processor=$1
toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/accelup-build/compiler-$processor
compiler=$toolchain/bin/$processor-conda-linux-gnu-g++
sysroot=$toolchain/$processor-conda-linux-gnu/sysroot
libraries=$toolchain/libraries
folder=build/package-$processor
tree= # Where Debian's libraries for that processor are.

fail() {
  echo "package: $*" >&2
  exit 2
}

install_compiler() {
  local platform=linux-${processor#x86_}
  [[ -x $compiler ]] || micromamba create -y -q -p "$toolchain" -c conda-forge \
    "gxx_$platform=14" "sysroot_$platform=2.17"
  # It decodes about half again as fast as Debian's 5.4. conda-forge has no such archive for Arm.
  [[ $processor != x86_64 || -f $toolchain/lib/liblzma.a ]] ||
    micromamba install -y -q -p "$toolchain" -c conda-forge liblzma-static=5.8 liblzma-devel=5.8
  # conda's compiler writes its own folder into the RPATH, which would steer the search for a driver.
  sed 's/-rpath [^ }]*//' "$("$compiler" -print-file-name=specs)" >"$toolchain/no-rpath.specs"
}

fetch_arm_libraries() {
  local packages=(lib{archive,bz2,lzma,re2,ssl,zstd}-dev zlib1g-dev) work
  # An update to one of them here, as for a security fix, fetches them all again.
  work=$toolchain/debian-$(dpkg-query -W "${packages[@]}" | sha256sum | cut -c 1-16)
  tree=$work/libraries
  [[ ! -d $tree ]] || return 0
  rm -rf "$toolchain"/debian-*
  mkdir "$work"
  (cd "$work" && fetch_binaries arm64 "${packages[@]}" && mv tree "$tree" && rm -r lists ./*.deb) ||
    fail "Debian's libraries for arm64 could not be fetched"
}

# Only the libraries' own files, since the rest of /usr/include is for a newer glibc.
gather_libraries() {
  local built archives=$tree/usr/lib/$processor-linux-gnu
  built=$(CC=${compiler%g++}gcc TREE=$tree scripts/static-libraries.sh) ||
    fail "static curl and ISA-L could not be built"
  mkdir -p "$libraries"/{include/openssl,lib}
  ln -sf /usr/include/{CLI,fmt,isa-l,nlohmann,stb,toml++,x86_64-linux-gnu/curl} \
    "$tree"/usr/include/{archive.h,archive_entry.h,bzlib.h,lzma,lzma.h,re2} \
    "$tree"/usr/include/{zlib.h,zconf.h,zstd.h,zstd_errors.h} "$libraries/include"
  ln -sf "$tree"/usr/include/{,"$processor"-linux-gnu/}openssl/*.h "$libraries/include/openssl"
  ln -sf "$archives"/lib{archive,bz2,crypto,lzma,re2,ssl,z,zstd}.a "$built"/lib{curl,isal}.a \
    "$libraries/lib"
  [[ $processor == x86_64 ]] || return 0
  ln -sf "$toolchain"/include/{lzma,lzma.h} "$libraries/include"
  ln -sf "$toolchain/lib/liblzma.a" "$libraries/lib"
}

check_executable() {
  local built=$1 newest extra
  newest=$(readelf -V "$built" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
  [[ $(printf '%s\n' "$newest" GLIBC_2.17 | sort -V | tail -n 1) == GLIBC_2.17 ]] ||
    fail "the executable needs $newest"
  extra=$(readelf -d "$built" | grep -E 'NEEDED|RPATH|RUNPATH' |
    grep -vE '\[(libc|libm|libdl|libpthread|librt|ld-linux-[a-z0-9-]+)\.so' || true)
  [[ -z $extra ]] || fail "the executable depends on more than glibc: $extra"
  local trial=(qemu-aarch64 -L "$sysroot" "$built")
  if [[ $processor == x86_64 ]]; then
    # A copy that names the old loader: started by hand, that loader mishandles such a program.
    patchelf --set-interpreter "$sysroot/lib64/ld-linux-x86-64.so.2" --output "$built-trial" "$built"
    trial=(env "LD_LIBRARY_PATH=$sysroot/lib64:$sysroot/usr/lib64" "$built-trial")
  fi
  "${trial[@]}" snapshot >/dev/null || fail "the executable does not run on glibc 2.17"
}

[[ $(uname -m) == x86_64 ]] || fail "this must run on x86-64"
# Newer distributions' static libraries call functions that glibc 2.17 lacks.
grep -qx 'VERSION_CODENAME=bookworm' /etc/os-release || fail "this needs Debian 12"
command -v micromamba >/dev/null || fail "this needs micromamba, for conda-forge's compiler"
need_packages "${build_packages[@]}" binutils patchelf qemu-user
{
  install_compiler
  [[ $processor == x86_64 ]] || fetch_arm_libraries
  gather_libraries
  cmake --preset package -B "$folder" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$processor" \
    -DCMAKE_CXX_COMPILER="$compiler" -DACCELUP_DEPENDENCIES="$libraries" \
    -DCMAKE_EXE_LINKER_FLAGS="-specs=$toolchain/no-rpath.specs -s"
  ninja -C "$folder" -j "$(nproc)" accelup
  check_executable "$folder/accelup"
} >&2
echo "$folder/accelup"
