# shellcheck shell=bash
label=vowel
[[ $target != phonation ]] || label=phonation
local/prepare_data.py --label "$label" --segmentation "$segmentation" "$corpus_dir" "$data/recordings"
