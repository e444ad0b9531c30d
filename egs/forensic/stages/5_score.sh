# shellcheck shell=bash
. local/case.sh
source=$(<"$data/case/source.txt")

local/compare.py "$data/speech" "$exp/feats/vectors" "$exp/calibration" \
  "$exp/comparison" "$exp/pairs.csv" "$exp/clusters.csv"

# Only from here on is the truth read.
local/rank_candidates.py --truth "$truth_dir" "$exp/calibration" "$exp/comparison" "$exp/questioned.csv"
local/evaluate.py --truth "$truth_dir" --source "$source" --seed "$seed" \
  "$exp/calibration" "$exp/comparison" "$exp/results/twosec"

if [[ $thesis ]]; then
  local/run_thesis.py --nj "$nj" --cmd "$cmd" --config "$thesis_config" --source "$source" --seed "$seed" \
    "$data/speech" "$exp/feats/$feats_name" "$truth_dir" "$thesis"
fi
