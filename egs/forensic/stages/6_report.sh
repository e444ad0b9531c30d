# shellcheck shell=bash
. local/case.sh

# The thesis's methods stand beside their earlier runs with other confs.
results=("$exp/results/twosec")
[[ ! $thesis ]] || results=("$exp"/results/*)

local/report.py --config "$case_config" --comparison "$comparison" --truth "$truth_dir" --truth-file "$truth" \
  "$exp/systems" "$data/case" "$data/speech" "$data/matched" "$exp/calibration" "$exp/evidence" \
  "${results[@]}" "$exp/results.csv" "$exp/report.html"
