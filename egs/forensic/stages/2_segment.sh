# shellcheck shell=bash
. local/case.sh

steps/screen.py --nj "$nj" --cmd "$cmd" --required "$data/case/questioned.txt" "$data/case" "$data/speech"

if [[ $thesis ]]; then
  steps/segment.py --nj "$nj" --cmd "$cmd" --part vowels "$data/speech" "$data/vowels"
fi
