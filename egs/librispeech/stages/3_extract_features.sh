# shellcheck shell=bash
# Systems with the same features share their archives, so a tool may find its work done.
. local/sets.sh
jobs=(--nj "$nj" --cmd "$cmd")

while read -r -u 3 name; do
  # shellcheck source=/dev/null
  . "$exp/$name/paths.sh"
  system=(--system "$conf" --seed "$seed")
  steps/compute_system_feats.py "${jobs[@]}" "${system[@]}" "$background" "$feats"
  if [[ $calibration_feats ]]; then
    steps/compute_calibration_feats.py "${jobs[@]}" "${system[@]}" "$background" "$calibration_feats"
  fi
  steps/compute_trial_feats.py "${jobs[@]}" "${system[@]}" --gate="$gate" \
    --enroll "$enroll" "${tests[@]}" "$trial_feats"
done 3<"$exp/systems"
