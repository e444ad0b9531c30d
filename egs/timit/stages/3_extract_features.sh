# shellcheck shell=bash
mfcc=(steps/compute_mfcc.py --nj "$nj" --cmd "$cmd" --config "$mfcc_config")

"${mfcc[@]}" "$data/speech" "$exp/feats/$mfcc_name/speech"

if chosen parts "$experiments"; then
  for part in speech vowels voiced unvoiced; do
    "${mfcc[@]}" --sample-frequency 8000 --high-freq 0 "$data/$part" "$exp/feats/$mfcc_name/8k/$part"
  done
fi

# Features that are joined need the same frames; these are the thesis's.
. local/nrd_conditions.sh
frames=(--sample-frequency 0 --frame-length 0 --frame-shift 0 --snip-edges true)
nrd=(steps/compute_nrd.py --nj "$nj" --cmd "$cmd" "${frames[@]}")

for condition in "${conditions[@]}"; do
  condition_features "$condition"
  "${mfcc[@]}" "${frames[@]}" "$data/$condition" "${feats[0]}"
  for n in "${!nrd_confs[@]}"; do
    "${nrd[@]}" --config "${nrd_confs[n]}" "$data/$condition" "${feats[n + 1]}"
  done
done

if chosen nnge "$experiments"; then
  "${mfcc[@]}" "${frames[@]}" "$data/vowels" "$exp/phase/feats/vowels/$mfcc_name"
  "${nrd[@]}" --config "$shipped_conf/nrd_thesis.conf" "$data/vowels" "$exp/phase/feats/vowels/nrd_thesis"
fi
