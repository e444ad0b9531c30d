# shellcheck shell=bash
# Systems with the same UBM share it. One with no calibration is finished with its back end.
. local/sets.sh
jobs=(--nj "$nj" --cmd "$cmd")

while read -r -u 3 name; do
  # shellcheck source=/dev/null
  . "$exp/$name/paths.sh"
  training=("${jobs[@]}" --system "$conf" --seed "$seed" "$background" "$feats")
  if [[ $ubm ]]; then
    steps/train_ubm.py "${training[@]}" "$ubm"
  fi
  if [[ $calibration_feats ]]; then
    steps/train_backend.py --ubm="$ubm" "${training[@]}" "$dir/backend.npz"
    steps/calibrate.py "${jobs[@]}" "$dir/backend.npz" "$calibration_feats" "$dir/system.npz"
  else
    steps/train_backend.py --ubm="$ubm" "${training[@]}" "$dir/system.npz"
  fi
  steps/enroll.py "${jobs[@]}" --per-utterance="$per_utterance" --feats "$trial_feats/enroll" \
    "$dir/system.npz" "$enroll" "$dir/models"
done 3<"$exp/systems"
