#compdef accelup
_accelup() {
  local line
  local -a offers
  for line in ${(f)"$(${~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"}; do
    offers+=("${${line%$'\t'}/$'\t'/:}")
  done
  _describe accelup offers || _files
}
# As a file on fpath it is the function itself. Otherwise it was sourced.
if [[ $funcstack[1] == _accelup ]]; then _accelup "$@"; else compdef _accelup accelup; fi
