# shellcheck shell=bash disable=SC2154
mfcc=(steps/compute_mfcc.py --nj "$nj" --cmd "$cmd" --config "$mfcc_config")

"${mfcc[@]}" "$data/speech" "$exp/feats/$mfcc_name/speech"

if chosen parts "$experiments"; then
  for part in speech vowels voiced unvoiced; do
    "${mfcc[@]}" --sample-frequency 8000 --high-freq 0 "$data/$part" "$exp/feats/$mfcc_name/8k/$part"
  done
fi
