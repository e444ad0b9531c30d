# shellcheck shell=bash
. local/names.sh

# Joined features need the same frames: those of run.sh's options, else of the first conf that gives them.
options=$(utils/read_options.py sample-frequency,frame-length,frame-shift,snip-edges \
  "$mfcc_config" "$nrd_config" conf/frames.conf)
read -ra frames <<<"$options"
frames+=(${sample_frequency:+"--sample-frequency=$sample_frequency"} ${frame_length:+"--frame-length=$frame_length"}
  ${frame_shift:+"--frame-shift=$frame_shift"})
options=$(utils/read_options.py voicing-threshold,min-f0,max-f0,silence-db "$nrd_config" conf/frames.conf)
read -ra voicing <<<"$options"

mfcc=(steps/compute_mfcc.py --nj "$nj" --cmd "$cmd" "${frames[@]}")
nrd=(steps/compute_nrd.py --nj "$nj" --cmd "$cmd" "${frames[@]}" "${voicing[@]}")

"${mfcc[@]}" --config "$mfcc_config" "$data/all" "$feats/$mfcc_name"
"${nrd[@]}" --config "$nrd_config" "$data/all" "$feats/$nrd_name"
steps/compute_pitch.py --nj "$nj" --cmd "$cmd" "${frames[@]}" "${voicing[@]}" "$data/all" "$feats/pitch"

"${mfcc[@]}" --config "$shipped_conf/mfcc_voicebox.conf" "$data/$small_set" "$feats/thesis/mfcc13"
"${nrd[@]}" --config "$shipped_conf/nrd_thesis.conf" "$data/$small_set" "$feats/thesis/nrd14"
"${nrd[@]}" --config conf/nrd_five.conf "$data/$small_set" "$feats/thesis/nrd5"

if [[ $comparisons || $target == phonation ]]; then
  analysis=(--nj "$nj" --cmd "$cmd" "${frames[@]}" "${voicing[@]}")
  steps/compute_glottal.py "${analysis[@]}" --config "$glottal_config" "$data/all" "${source_feats[0]}"
  steps/compute_glottal.py "${analysis[@]}" --config "$glottal_config" --form pulse "$data/all" "${source_feats[1]}"
  steps/compute_voice_quality.py "${analysis[@]}" "$data/all" "${source_feats[2]}"
fi
