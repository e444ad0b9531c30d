# shellcheck shell=bash
. local/folds.sh

in_each_fold . local/chain/5_score.sh

pooled=()
while read -r -u 3 name; do
  by_fold=()
  while read -r fold; do by_fold+=("$exp/$fold/$name/scores/test"); done <"$data/folds"
  local/pool_scores.py "$data" "${by_fold[@]}" "$exp/$name/scores"
  pooled+=("$exp/$name/scores")
done 3<"$exp/fold1/systems"

# Each fold's weights come from the other's trials.
if grep -qx fold2 "$data/folds" && ((${#pooled[@]} > 1)); then
  local/fuse_scores.py "$data" "${pooled[@]}" "$exp/fused${mfcc_name:++$mfcc_name}/scores"
fi
