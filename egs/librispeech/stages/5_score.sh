# shellcheck shell=bash
. local/common.sh

for name in "${names[@]}"; do
  dir=$exp/$name
  for test in "${tests[@]}"; do
    steps/score.py "${jobs[@]}" "$dir/system.npz" "$dir/models" "$data/$test" \
      "$dir/scoring/$test" "$dir/scores/$test"
  done
done
