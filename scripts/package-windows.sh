#!/usr/bin/env bash
# Builds one executable that imports only Windows' own DLLs. Prints its path.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/common.sh
source "$root/scripts/common.sh"
cd "$root"

need_packages mingw-w64-common # For its notice.
build_for_windows accelup
tool=$(scripts/windows-toolchain.sh)/compiler/bin/x86_64-w64-mingw32
system='advapi32|bcrypt|cfgmgr32|kernel32|setupapi|shell32|user32|winhttp|ws2_32|api-ms-win-crt-[a-z0-9-]+'
extra=$("$tool-objdump" -p build/windows/accelup.exe | sed -n 's/.*DLL Name: //p' |
  grep -viE "^($system)\.dll$" || true)
if [[ -n $extra ]]; then
  echo "package: the executable needs more than Windows has: $extra" >&2
  exit 2
fi
mkdir -p build/package-windows
"$tool-strip" -o build/package-windows/accelup.exe build/windows/accelup.exe
echo build/package-windows/accelup.exe
