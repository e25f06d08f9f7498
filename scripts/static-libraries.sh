#!/usr/bin/env bash
# Builds the two static libraries that Debian and Ubuntu do not ship in a form that links: curl,
# with HTTP alone, and ISA-L's inflate and CRC. The source is the distribution's, with its patches.
# Needs no root. Prints the folder, which every checkout shares; `--where` only prints it.
# For another processor, CC is its compiler and TREE a folder with its libssl-dev unpacked.
set -euo pipefail

# shellcheck source=scripts/debian-sources.sh
source "$(dirname "${BASH_SOURCE[0]}")/debian-sources.sh"

compiler=${CC:-cc}
tree=${TREE:-}
processor=$("$compiler" -dumpmachine | cut -d - -f 1)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/accelup-build
recipe=1 # Raise it when the options below change.

# An update to one of these packages, as for a security fix, gives a new folder.
key=$({
  echo "$recipe"
  dpkg-query -W libcurl4-openssl-dev libisal-dev libssl-dev
  "$compiler" -dumpmachine
  "$compiler" -dumpversion
} | sha256sum | cut -c 1-16)
folder=$cache/$key

build_curl() {
  # OpenSSL's headers alone, since the rest of /usr/include may be for another compiler's glibc.
  local multiarch=$processor-linux-gnu cross=()
  [[ -z $tree ]] || cross=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$processor")
  mkdir -p include/openssl
  ln -s "$tree"/usr/include/{,"$multiarch"/}openssl/*.h include/openssl
  cmake -S curl-*/ -B curl.build -G Ninja "${cross[@]}" -DCMAKE_C_COMPILER="$compiler" \
    -DCMAKE_C_FLAGS='-O1 -ffunction-sections -fdata-sections' -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DBUILD_{SHARED_LIBS,CURL_EXE,TESTING,LIBCURL_DOCS}=OFF -DBUILD_STATIC_LIBS=ON -DHTTP_ONLY=ON \
    -DCURL_USE_OPENSSL=ON -DOPENSSL_INCLUDE_DIR="$PWD/include" \
    -DOPENSSL_SSL_LIBRARY="$tree/usr/lib/$multiarch/libssl.a" \
    -DOPENSSL_CRYPTO_LIBRARY="$tree/usr/lib/$multiarch/libcrypto.a" \
    -DCMAKE_C_STANDARD_LIBRARIES='-pthread -ldl' \
    -DCURL_DISABLE_{OPENSSL_AUTO_LOAD_CONFIG,ALTSVC,DOH,GETOPTIONS,HSTS,NTLM}=ON \
    -DCURL_{USE_LIBSSH2,USE_LIBPSL,ZLIB,BROTLI,ZSTD}=OFF -DUSE_{LIBIDN2,NGHTTP2}=OFF \
    -DENABLE_{MANUAL,UNIX_SOCKETS}=OFF -DPICKY_COMPILER=OFF -DCURL_CA_{BUNDLE,PATH}=none
  ninja -C curl.build -j "$(nproc)"
  cp curl.build/lib/libcurl.a built/
}

build_isal() {
  local cross=()
  [[ -z $tree ]] || cross=(arch="$processor" host_cpu="$processor" AR="${compiler%gcc}ar" STRIP_LIBS=true)
  make -C libisal-*/ -f Makefile.unx -j "$(nproc)" CC="$compiler -fPIC" "${cross[@]}" \
    units='crc igzip' lib
  cp libisal-*/bin/isa-l.a built/libisal.a
}

build_once() {
  mkdir -p "$cache"
  exec 9>"$folder.lock"
  flock 9
  [[ ! -d $folder ]] || return 0
  echo "dev: building static curl and ISA-L, once; the log is $folder.log" >&2
  rm -rf "$folder.work"
  mkdir -p "$folder.work/built"
  (
    cd "$folder.work"
    fetch_sources curl libisal
    build_curl
    build_isal
  ) >"$folder.log" 2>&1
  mv "$folder.work/built" "$folder"
  rm -rf "$folder.work"
}

[[ ${1:-} == --where || -d $folder ]] || build_once
echo "$folder"
