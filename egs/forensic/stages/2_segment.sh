# shellcheck shell=bash
. local/case.sh

local/find_voices.py --nj "$nj" --cmd "$cmd" --system "$model" --known-speakers "${known_speakers:-0}" \
  --questioned-speakers "${questioned_speakers:-0}" "$data/case" "$data/voices" "$exp/turns"
local/choose_voices.py --known-side "$known_side" --questioned-side "$questioned_side" "$data/voices" "$data/chosen"

if [[ $truth ]]; then
  local/prepare_truth.py "$data/case" "$data/chosen" "$truth" "$truth_dir"
fi

steps/screen.py --nj "$nj" --cmd "$cmd" --required "$data/chosen/required.txt" "$data/chosen" "$data/speech"
local/match_conditions.py --seed "$seed" "$data/speech" "$data/matched"

if [[ $thesis ]]; then
  steps/segment.py --nj "$nj" --cmd "$cmd" --part vowels "$data/speech" "$data/vowels"
fi
