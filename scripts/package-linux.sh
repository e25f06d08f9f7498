#!/usr/bin/env bash
# Builds dist/accelup: one executable that needs only glibc 2.17.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/common.sh
source "$root/scripts/common.sh"
cd "$root"

fail() {
  echo "package: $*" >&2
  exit 2
}

(($# == 0)) || fail "there is no target '$1'; name windows, or nothing for Linux x86-64"
[[ $(uname -m) == x86_64 ]] || fail "this must run on x86-64"
# Newer distributions' static libraries call functions that glibc 2.17 lacks.
grep -qx 'VERSION_CODENAME=bookworm' /etc/os-release || fail "this needs Debian 12"
command -v micromamba >/dev/null || fail "this needs micromamba, for conda-forge's compiler"
need_packages "${build_packages[@]}" binutils patchelf

toolchain=$root/build/package-toolchain
compiler=$toolchain/bin/x86_64-conda-linux-gnu-g++
sysroot=$toolchain/x86_64-conda-linux-gnu/sysroot
[[ -x $compiler ]] ||
  micromamba create -y -q -p "$toolchain" -c conda-forge gxx_linux-64=14 sysroot_linux-64=2.17 >&2
# It decodes about half again as fast as Debian's 5.4.
[[ -f $toolchain/lib/liblzma.a && -f $toolchain/include/lzma.h ]] ||
  micromamba install -y -q -p "$toolchain" -c conda-forge liblzma-static=5.8 liblzma-devel=5.8 >&2
built_libraries=$(CC=${compiler%g++}gcc scripts/static-libraries.sh) ||
  fail "static curl and ISA-L could not be built"

# Only the libraries' own files, since the rest of /usr/include is for a newer glibc.
libraries=$toolchain/libraries
mkdir -p "$libraries"/{include/openssl,lib}
ln -sf /usr/include/{CLI,fmt,nlohmann,stb,toml++,zlib.h,zconf.h,zstd.h,zstd_errors.h} \
  /usr/include/{archive.h,archive_entry.h,bzlib.h,isa-l,re2,x86_64-linux-gnu/curl} \
  "$toolchain"/include/{lzma,lzma.h} \
  "$libraries/include"
ln -sf /usr/include/{,x86_64-linux-gnu/}openssl/*.h "$libraries/include/openssl"
ln -sf /usr/lib/x86_64-linux-gnu/lib{archive,bz2,crypto,re2,ssl,z,zstd}.a "$toolchain/lib/liblzma.a" \
  "$built_libraries"/lib{curl,isal}.a "$libraries/lib"

# conda's compiler writes its own folder into the RPATH, which would steer the search for a driver.
sed 's/-rpath [^ }]*//' "$("$compiler" -print-file-name=specs)" >"$toolchain/no-rpath.specs"

cmake --preset package -DCMAKE_CXX_COMPILER="$compiler" -DACCELUP_DEPENDENCIES="$libraries" \
  -DCMAKE_EXE_LINKER_FLAGS="-specs=$toolchain/no-rpath.specs -s" >&2
ninja -C build/package -j "$(nproc)" accelup >&2

built=build/package/accelup
newest=$(readelf -V "$built" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
[[ $(printf '%s\n' "$newest" GLIBC_2.17 | sort -V | tail -n 1) == GLIBC_2.17 ]] ||
  fail "the executable needs $newest"
extra=$(readelf -d "$built" | grep -E 'NEEDED|RPATH|RUNPATH' |
  grep -vE '\[(libc|libm|libdl|libpthread|librt|ld-linux-x86-64)\.so' || true)
[[ -z $extra ]] || fail "the executable depends on more than glibc: $extra"
# A copy that names the old loader: started by hand, that loader mishandles such a program.
trial=build/package/on-glibc-2.17
patchelf --set-interpreter "$sysroot/lib64/ld-linux-x86-64.so.2" --output "$trial" "$built"
LD_LIBRARY_PATH=$sysroot/lib64:$sysroot/usr/lib64 "$trial" snapshot >/dev/null ||
  fail "the executable does not run on glibc 2.17"

install -D "$built" dist/accelup
echo dist/accelup
