# shellcheck shell=bash
local/prepare_data.py --segmentation "$segmentation" "$corpus_dir" "$data/recordings"
