# shellcheck shell=bash
. local/case.sh

local/extract_vectors.py --nj "$nj" --cmd "$cmd" "$model" "$data/speech" "$exp/feats/vectors"

if [[ $thesis ]]; then
  steps/compute_mfcc.py --nj "$nj" --cmd "$cmd" --config "$mfcc_config" --sample-frequency 8000 \
    "$data/vowels" "$exp/feats/$mfcc_name"
fi
