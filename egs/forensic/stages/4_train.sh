# shellcheck shell=bash
local/calibrate.py "$data/speech" "$exp/feats/vectors" "$exp/calibration"
