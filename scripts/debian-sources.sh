# shellcheck shell=bash
# Fetches the distribution's packages into the working folder, without root.

# The system's sources as entries of one type, deb or deb-src. Other publishers' are harmless.
write_source_lists() {
  local type=$1 list parts file
  eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"
  mkdir -p parts lists/partial
  for file in "$list" "$parts"/*.list; do
    [[ ! -r $file ]] || sed -nE "s/^\\s*deb\\s/$type /p" "$file"
  done >sources.list
  for file in "$parts"/*.sources; do
    [[ ! -r $file ]] || sed -E "s/^Types:.*/Types: $type/I" "$file" >"parts/${file##*/}"
  done
}

# Sets `apt` to options with which apt keeps its lists here, and fetches those.
open_private_apt() {
  write_source_lists "$1"
  shift
  # The system's hooks expect root and the system's own lists.
  printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >apt.conf
  apt=(-qq -c "$PWD/apt.conf" -o "Dir::Etc::sourcelist=$PWD/sources.list"
    -o "Dir::Etc::sourceparts=$PWD/parts" -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD"
    -o "APT::Sandbox::User=$(id -un)" "$@")
  apt-get "${apt[@]}" update || true # One list that fails need not be the one that matters.
}

# usage: fetch_newest SHOW FETCH PACKAGE. A mirror may list an update that it does not have.
fetch_newest() {
  local version
  for version in $(apt-cache "${apt[@]}" -o APT::Cache::Only-Source=true "$1" "$3" | sed -n 's/^Version: //p' | sort -urV); do
    apt-get "${apt[@]}" "$2" "$3=$version" && return
  done
  return 1
}

# Unpacks each named source package, with the distribution's patches.
fetch_sources() {
  local apt package
  open_private_apt deb-src
  for package in "$@"; do fetch_newest showsrc source "$package" || return; done
}

# usage: fetch_binaries ARCHITECTURE PACKAGE... Unpacks another processor's packages into tree/.
fetch_binaries() {
  local architecture=$1 apt package
  shift
  open_private_apt deb -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" \
    -o Dir::State::status=/dev/null
  for package in "$@"; do
    fetch_newest show download "$package" && dpkg-deb -x "$package"_*.deb tree || return
  done
}
