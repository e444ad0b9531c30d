# shellcheck shell=bash
. local/common.sh

for name in "${names[@]}"; do
  for test in "${tests[@]}"; do
    score "$name" "$test"
  done
done
