#!/usr/bin/env bash
# The main of Understudy::sycl_mock, given the program that sycl_test.cpp makes.
set -euo pipefail
program=$1
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# expect STATUS ARGUMENT...
expect() {
  local wanted=$1 status=0
  shift
  "$program" "$@" >"$folder/output" 2>&1 || status=$?
  cat "$folder/output"
  [ "$status" = "$wanted" ]
}

# These tests contradict each other in one process.
expect 0
grep -qF '[  PASSED  ] 8 tests.' "$folder/output"
GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 expect 0 --gtest_repeat=3
grep -qF '[  PASSED  ] 12 tests.' "$folder/output"

expect 1 --gtest_also_run_disabled_tests --gtest_output="xml:$folder/new/report.xml"
for text in leak-memory bad-free 'DISABLED_Bad.Crashes: its process was killed'; do
  grep -qF "$text" "$folder/output"
done
[ "$(grep -cF '[       OK ] DISABLED_Bad.FreesTwice' "$folder/output")" = 0 ]
grep -qF '<testsuites tests="12" failures="3" skipped="1">' "$folder/new/report.xml"

expect 1 --gtest_also_run_disabled_tests --gtest_filter='*.Leaks'
expect 2 --gtest_output=json
