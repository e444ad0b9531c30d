# shellcheck shell=bash disable=SC2154
local/prepare_data.py --segmentation "$segmentation" "$corpus_dir" "$data/recordings"
