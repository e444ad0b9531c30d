# shellcheck shell=bash
. local/conditions.sh
jobs=(--nj "$nj" --cmd "$cmd")

# The tests stay whole, as the experiment fixes their lengths.
steps/segment.py "${jobs[@]}" --config "$segment_config" --keep-unusable=true \
  "$data"/{background,ubm,enroll} "$data/speech"

steps/estimate_alpha.py --source "$source" --out-dir "$exp/results/alpha" "$data/noise"

add_noise() { steps/degrade_data.py "${jobs[@]}" --seed "$seed" "${@:2}" "$data/$1"; }
each_condition add_noise
