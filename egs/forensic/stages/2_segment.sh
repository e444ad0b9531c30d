# shellcheck shell=bash
. local/case.sh

local/screen.py --nj "$nj" --cmd "$cmd" "$data/case" "$data/speech"

if [[ $thesis ]]; then
  steps/segment.py --nj "$nj" --cmd "$cmd" --part vowels "$data/speech" "$data/vowels"
fi
