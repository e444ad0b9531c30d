# shellcheck shell=bash
. local/common.sh

logs=()
note_logs() { logs+=("$exp"/{"$paper_name","$robust_name"}"/scoring/$1"); }
note_logs test_clean
each_noise note_logs
each_alpha note_logs

local/report.py "$exp"/results/* "${logs[@]}" "$exp/results.csv" "$exp/report.html"
