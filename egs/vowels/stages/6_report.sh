# shellcheck shell=bash disable=SC2154
local/report.py "$exp"/results/* "$exp/results.csv" "$exp/report.html"
