# shellcheck shell=bash
# Keeps track of what is under .deps. The caller sets $deps and $level.

say() {
  echo "setup: $*" >&2
}

# provide NAME COMMAND...: runs COMMAND with .deps/NAME as its last argument, unless that is done.
# The stamp is written last, so an interrupted download starts afresh.
provide() {
  local folder=${deps:?}/$1
  shift
  [ "$(cat "$folder/.complete" 2>/dev/null)" != "$*" ] || return 0
  say "fetching ${folder#"$deps"/}"
  rm -rf "$folder"
  mkdir -p "$folder"
  if "$@" "$folder"; then
    echo "$*" >"$folder/.complete"
  else
    rm -rf "$folder"
    return 1
  fi
}

# Users go on with what they have; CI must test everything.
missing() {
  say "$*"
  [ "${level:?}" != ci ] || exit 2
}
