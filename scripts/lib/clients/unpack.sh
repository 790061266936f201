#!/usr/bin/env bash
# unpack.sh FOLDER PACKAGE...: those packages of Debian sid and their libraries, into FOLDER/root.
set -euo pipefail
# shellcheck source=scripts/lib/debian.sh
. "$(dirname "$0")/../debian.sh"
folder=$1
shift

[ -e "$folder/state/sources.list" ] || open_suite sid "$folder/state"
private_apt "$folder/state" apt-get update
private_apt "$folder/state" apt-get install -y --download-only --no-install-recommends "$@" >&2
mkdir -p "$folder/unpacked"
for archive in "$folder"/state/cache/archives/*.deb; do
  name=${archive##*/}
  [[ $name != libamdhip64-* && ! -e $folder/unpacked/$name ]] || continue
  [[ $name == lib* || $name == zlib* || " $* " == *" ${name%%_*} "* ]] || continue
  dpkg -x "$archive" "$folder/root"
  touch "$folder/unpacked/$name"
done
