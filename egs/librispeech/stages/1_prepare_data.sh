# shellcheck shell=bash disable=SC2154
if [[ $source == synthetic ]]; then
  protocol=${protocol:-$corpus_dir/protocol}
fi
local/prepare_data.py "$corpus_dir" "${protocol:-conf/protocol}" "$data"
