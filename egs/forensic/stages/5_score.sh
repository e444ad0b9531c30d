# shellcheck shell=bash
. local/case.sh
find_vectors
source=$(<"$data/case/source.txt")

if [[ $known ]]; then
  local/weigh_questioned.py "${vectors[@]}" "$data/speech" "$data/matched" "$exp/calibration" \
    "$exp/evidence" "$exp/questioned.csv"
else
  local/compare.py "${vectors[@]}" "$data/speech" "$data/matched" "$exp/calibration" \
    "$comparison" "$exp/pairs.csv" "$exp/clusters.csv"
  # Only from here on is the truth read.
  local/rank_candidates.py --truth "$truth_dir" "$data/speech" "$exp/calibration" "$comparison" \
    "$exp/evidence" "$exp/questioned.csv"
fi

local/evaluate.py --comparison "$comparison" --truth "$truth_dir" --source "$source" --seed "$seed" \
  "$exp/calibration" "$exp/evidence" "$exp/results/twosec"

if [[ $thesis ]]; then
  local/run_thesis.py --nj "$nj" --cmd "$cmd" --config "$thesis_config" --source "$source" --seed "$seed" \
    "$data/speech" "$exp/feats/$feats_name" "$truth_dir" "$thesis"
fi
