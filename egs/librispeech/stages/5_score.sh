# shellcheck shell=bash
while read -r -u 3 name; do
  # shellcheck source=/dev/null
  . "$exp/$name/paths.sh"
  while read -r -u 4 test; do
    steps/score.py --nj "$nj" --cmd "$cmd" --feats "$trial_feats/$test" "$dir/system.npz" "$dir/models" \
      "$data/speech/$test" "$dir/scoring/$test" "$dir/scores/$test"
  done 4<"$data/test_sets"
done 3<"$exp/systems"
