# shellcheck shell=bash
. local/case.sh

local/report.py --truth "$truth_dir" --truth-file "$truth" "$model" "$data/case" "$data/speech" \
  "$exp/calibration" "$exp/comparison" "$exp/results/twosec" ${thesis:+"$thesis"} \
  "$exp/results.csv" "$exp/report.html"
