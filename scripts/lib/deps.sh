# shellcheck shell=bash
# Keeps track of what is under .deps. The caller sets $deps and $level.

say() {
  echo "setup: $*" >&2
}

# provide NAME COMMAND...: runs COMMAND with .deps/NAME as its last argument, unless that is done.
# The stamp is written last, so an interrupted download starts afresh.
provide() {
  local folder=${deps:?}/$1 begun=$deps/.fetching-$1
  shift
  [ "$(cat "$folder/.complete" 2>/dev/null)" != "$*" ] || return 0
  if [ -e "$folder" ] && [ ! -e "$folder/.complete" ] && [ ! -e "$begun" ]; then
    say "$folder is in the way, and was not downloaded by this script. Move it, or name another folder."
    exit 2
  fi
  say "fetching ${folder#"$deps"/}"
  touch "$begun"
  rm -rf "$folder"
  mkdir -p "$folder"
  if "$@" "$folder"; then
    echo "$*" >"$folder/.complete"
    rm "$begun"
  else
    rm -rf "$folder" "$begun"
    return 1
  fi
}

# Users lose no suite by going on without it; CI must test everything.
do_without() {
  say "$*"
  [ "${level:?}" != ci ] || exit 2
}

# The rest is still fetched, and the exit status says that a part is missing.
missing() {
  do_without "$*"
  # shellcheck disable=SC2034  # the caller reads it
  is_whole=false
}
