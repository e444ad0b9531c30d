# shellcheck shell=bash
local/prepare_data.py --dialects "$dialects" --sex "$sex" --populations "$populations" --seed "$seed" \
  "$corpus_dir" "$data/all" "$data/train" "$data/test"
