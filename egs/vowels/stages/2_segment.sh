# shellcheck shell=bash
steady=$data/recordings
if [[ ! -f $steady/spans ]]; then
  steady=$data/steady
  steps/segment.py --nj "$nj" --cmd "$cmd" --part steady --steady-fraction 0.8 "$data/recordings" "$steady"
fi

kind=$(<"$data/recordings/corpus_kind")
local/cut_excerpts.py --excerpts "$excerpts" "$kind" "$steady" "$data/all"
if [[ $kind != folder ]]; then
  local/subset_as_thesis.py "$kind" "$data/all" "$data/thesis_size"
fi
