# shellcheck shell=bash
. local/sets.sh

while read -r -u 3 name; do
  # shellcheck source=/dev/null
  . "$exp/$name/paths.sh"
  for test_dir in "${tests[@]}"; do
    test=${test_dir##*/}
    steps/score.py --nj "$nj" --cmd "$cmd" --feats "$trial_feats/$test" "$dir/system.npz" "$dir/models" \
      "$test_dir" "$dir/scoring/$test" "$dir/scores/$test"
  done
done 3<"$exp/systems"
