#!/usr/bin/env bash
# Makes the releases in dist/, for the named targets or for all. See docs/releases.md.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/common.sh
source "$root/scripts/common.sh"
cd "$root"

(($# > 0)) || set -- x86_64 aarch64 windows
for target in "$@"; do
  [[ ! $target =~ ^(x86_64|aarch64|windows)$ ]] || continue
  echo "package: there is no target '$target', only x86_64, aarch64 and windows" >&2
  exit 2
done
need_packages python3

for target in "$@"; do
  if [[ $target == windows ]]; then
    executable=$(scripts/package-windows.sh)
  else
    executable=$(scripts/package-linux.sh "$target")
  fi
  # The man page and the completions come from an executable that runs here.
  if [[ $target == x86_64 ]]; then native=$executable; fi
  [[ -n ${native:-} ]] || { build accelup && native=build/release/accelup; }
  "$system_python" scripts/release/pack.py "$target" "$executable" "$native" dist
done
