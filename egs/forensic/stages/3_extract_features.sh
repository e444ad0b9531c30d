# shellcheck shell=bash
. local/case.sh

local/choose_systems.py --model "$model" --network "$network" --network-config "$network_config" \
  model/calls.npz "$exp/systems"
find_vectors

steps/extract_vectors.py --nj "$nj" --cmd "$cmd" "$supervector_system" "$data/matched" "$exp/feats/vectors"
if [[ $network_system ]]; then
  steps/extract_vectors.py --nj "$nj" --cmd "$cmd" "$network_system" "$data/matched" "$exp/feats/network"
fi

if [[ $thesis ]]; then
  steps/compute_mfcc.py --nj "$nj" --cmd "$cmd" --config "$mfcc_config" --sample-frequency 8000 \
    "$data/vowels" "$exp/feats/$mfcc_name"
fi

if [[ $nrd_config ]]; then
  # To be joined, NRD must have the frames of the cepstra.
  frames=()
  while read -r option; do
    frames+=("$option")
  done < <(grep -E '^--(sample-frequency|frame-length|frame-shift|snip-edges)=' "$exp/feats/$mfcc_name/feats.conf")
  nrd=$exp/feats/${nrd_name}_on_$mfcc_name
  steps/compute_nrd.py --nj "$nj" --cmd "$cmd" --config "$nrd_config" "${frames[@]}" "$data/vowels" "$nrd"
  steps/paste_feats.py "$exp/feats/$mfcc_name" "$nrd" "$exp/feats/$feats_name"
fi
