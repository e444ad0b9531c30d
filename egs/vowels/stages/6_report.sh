# shellcheck shell=bash
local/report.py "$exp"/results/* "$exp/results.csv" "$exp/report.html"
