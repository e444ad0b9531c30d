# shellcheck shell=bash
. local/case.sh
find_vectors

local/calibrate.py "${vectors[@]}" "$data/speech" "$data/matched" "$exp/calibration"
