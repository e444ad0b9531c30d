# shellcheck shell=bash
if [[ $source == synthetic ]]; then
  protocol=${protocol:-$corpus_dir/protocol}
fi
local/prepare_data.py "$corpus_dir" "${protocol:-conf/two_second_protocol}" "$data"
