# shellcheck shell=bash
. local/case.sh

# The thesis's methods stand beside their earlier runs with other confs.
results=("$exp/results/twosec")
[[ ! $thesis ]] || results=("$exp"/results/*)

local/report.py --truth "$truth_dir" --truth-file "$truth" "$model" "$data/case" "$data/speech" \
  "$exp/calibration" "$exp/comparison" "${results[@]}" "$exp/results.csv" "$exp/report.html"
