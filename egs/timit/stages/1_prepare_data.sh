# shellcheck shell=bash
local/prepare_data.py --dialects "$dialects" --sex "$sex" --populations "$populations" --seed "$seed" \
  --spare "$data/spare" "$corpus_dir" "$data/all" "$data/train" "$data/test"
