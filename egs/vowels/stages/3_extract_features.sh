# shellcheck shell=bash
. local/names.sh
frames=(--nj "$nj" --cmd "$cmd" --frame-length "$frame_length" --frame-shift "$frame_shift"
  --sample-frequency "$sample_frequency")
# Everything here is a vowel, so breathy frames get the benefit of the doubt.
voiced=("${frames[@]}" --voicing-threshold 0.25)

steps/compute_mfcc.py --config "$mfcc_config" "${frames[@]}" "$data/all" "$exp/feats/$mfcc_name"
steps/compute_nrd.py --config "$nrd_config" "${voiced[@]}" "$data/all" "$exp/feats/$nrd_name"
steps/compute_pitch.py "${voiced[@]}" "$data/all" "$exp/feats/pitch"

steps/compute_mfcc.py --config "$shipped_conf/mfcc_voicebox.conf" "${frames[@]}" "$data/$small_set" "$exp/thesis/mfcc13"
steps/compute_nrd.py --config "$shipped_conf/nrd_thesis.conf" "${voiced[@]}" "$data/$small_set" "$exp/thesis/nrd14"
steps/compute_nrd.py --config conf/nrd_five.conf "${voiced[@]}" "$data/$small_set" "$exp/thesis/nrd5"
