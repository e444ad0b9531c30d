# shellcheck shell=bash
. local/common.sh
jobs=(--nj "$nj" --cmd "$cmd")

# One GMM a speaker.
train=(steps/train_gmm_sweep.py "${jobs[@]}" --config "$gmm_config" --seed "$seed" "$data/train")
"${train[@]}" "$feats/speech" "$exp/$system/headline"

# A UBM of other speakers, adapted to each.
for fold in $(ubm_folds); do
  sets=$data/verification/$fold dir=$ubm_dir/$fold
  options=("${jobs[@]}" --seed "$seed" --system "$ubm_dir/conf/system.conf")
  background=("$sets/background" "$dir/feats/background")
  steps/train_ubm.py "${options[@]}" "${background[@]}" "$dir/ubm.npz"
  if [[ -f $ubm_dir/conf/calibrated ]]; then
    steps/train_backend.py "${options[@]}" --ubm "$dir/ubm.npz" "${background[@]}" "$dir/backend.npz"
    steps/calibrate.py "${jobs[@]}" "$dir/backend.npz" "$dir/feats/calibration" "$dir/system.npz"
  else
    steps/train_backend.py "${options[@]}" --ubm "$dir/ubm.npz" "${background[@]}" "$dir/system.npz"
  fi
  steps/enroll.py "${jobs[@]}" --feats "$dir/feats/trials/enroll" "$dir/system.npz" "$sets/enroll" "$dir/models"
done

train+=(--tolerance "$sweep_tolerance")

if chosen gaussians "$experiments"; then
  "${train[@]}" --gaussians "$gaussians" --variants plain,mean_subtraction,deltas,both \
    "$feats/speech" "$exp/$system/gaussians"
fi

if chosen parts "$experiments"; then
  "${train[@]}" --gaussians "$part_gaussians" --train-vectors 301,578 \
    "$feats"/8k/{speech,vowels,voiced,unvoiced} "$exp/$system/parts"
fi

cross_validate=(steps/cross_validate.py "${jobs[@]}" --seed "$((seed + 1))")

for condition in $conditions; do
  condition_features "$condition"
  systems=$mfcc_name
  for archive in "${archives[@]:1}"; do
    systems+=,${archive##*/},$mfcc_name+${archive##*/}
  done
  "${cross_validate[@]}" --config conf/phase_gmm.conf --systems "$systems" \
    "$data/$condition" "${archives[@]}" "$exp/phase/$phase_name/$condition/gmm"
done

if chosen nnge "$experiments"; then
  "${cross_validate[@]}" --config conf/phase_nnge.conf \
    "$data/vowels" "$feats/nnge/"{"$mfcc_name",nrd_thesis} "$exp/phase/$mfcc_name/nnge"
fi
