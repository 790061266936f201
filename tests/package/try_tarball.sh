#!/usr/bin/env bash
# try_tarball.sh TARBALL UR_ROOT ADAPTER: for an adapter on other UR headers, the refusal gives a
# command, and the suite that it builds passes. The manual's HIP program compiles, and shows its bug.
set -euo pipefail
ur_root=$(realpath "$2")
adapter=$(realpath "$3")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
tar -C "$folder" -xf "$1"
cd "$folder"
understudy=$(echo "$folder"/understudy-*/bin/understudy)

prefix=${understudy%/bin/understudy}
rocm=$prefix/lib/understudy/rocm
clang++-19 -g -O1 -Xarch_host -O0 --offload-arch=gfx90a --rocm-path="$rocm" "$prefix/share/doc/understudy/examples/fill.hip" \
  -L"$rocm/lib" -lamdhip64 -o fill
if "$understudy" run -- ./fill 2>findings; then exit 1; fi
grep -q 'out-of-bounds: kernel fill, at .*fill.hip:6' findings
grep -q 'Failed: 1 cause, in kernel fill (fill.hip:6)' findings

status=0
"$understudy" check --adapter "$adapter" 2>refusal || status=$?
[ $status = 2 ]
"$(sed -n 's/.* run: \(.*\) UR_ROOT$/\1/p' refusal)" "$ur_root" >advice
"$understudy" check --adapter "$adapter" --suite "$(sed 's/.* --suite //' advice)"
