# shellcheck shell=bash
. local/common.sh
jobs=(--nj "$nj" --cmd "$cmd")
mfcc=(steps/compute_mfcc.py "${jobs[@]}" --config "$mfcc_config")

"${mfcc[@]}" "$data/speech" "$feats/speech"
"${mfcc[@]}" "$data/quarter_second" "$feats/quarter_second/speech"

if [[ -n $(ubm_folds) ]]; then
  local/configure_system.py --mfcc-config "$mfcc_config" "$ubm_config" "$data/verification" "$ubm_dir/conf"
fi
for fold in $(ubm_folds); do
  sets=$data/verification/$fold
  options=("${jobs[@]}" --seed "$seed" --system "$ubm_dir/conf/system.conf")
  steps/compute_system_feats.py "${options[@]}" "$sets/background" "$ubm_dir/$fold/feats/background"
  if [[ -f $ubm_dir/conf/calibrated ]]; then
    steps/compute_calibration_feats.py "${options[@]}" "$sets/background" "$ubm_dir/$fold/feats/calibration"
  fi
  steps/compute_trial_feats.py "${options[@]}" --enroll "$sets/enroll" "$sets"/{one_sentence,quarter_second} \
    "$ubm_dir/$fold/feats/trials"
done

if chosen parts "$experiments"; then
  for part in speech vowels voiced unvoiced; do
    "${mfcc[@]}" --sample-frequency 8000 --high-freq 0 "$data/$part" "$feats/8k/$part"
  done
fi

# Joined features need the same frames. Sets the array `frames` to those of the first conf that gives them.
read_frames() {
  local options
  options=$(utils/read_options.py sample-frequency,frame-length,frame-shift,snip-edges "$@" conf/frames.conf)
  read -ra frames <<<"$options"
}

for condition in $conditions; do
  condition_features "$condition"
  read_frames "$mfcc_config" "$nrd_conf"
  "${mfcc[@]}" "${frames[@]}" "$data/$condition" "${archives[0]}"
  for n in "${!nrd_confs[@]}"; do
    steps/compute_nrd.py "${jobs[@]}" --config "${nrd_confs[n]}" "${frames[@]}" "$data/$condition" "${archives[n + 1]}"
  done
done

if chosen nnge "$experiments"; then
  read_frames "$mfcc_config"
  "${mfcc[@]}" "${frames[@]}" "$data/vowels" "$feats/nnge/$mfcc_name"
  steps/compute_nrd.py "${jobs[@]}" --config "$shipped_conf/nrd_thesis.conf" "${frames[@]}" \
    "$data/vowels" "$feats/nnge/nrd_thesis"
fi
