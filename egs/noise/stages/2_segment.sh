# shellcheck shell=bash
. local/sets.sh
jobs=(--nj "$nj" --cmd "$cmd")

# The paper's UBM, enrolment and test speech stay whole, as its experiment fixes them.
steps/segment.py "${jobs[@]}" --config "$segment_config" --keep-unusable=true \
  "$data/background" "$data/speech/background"

steps/estimate_alpha.py --source "$source" --out-dir "$exp/results/alpha" "$data/noise"

add_noise() { steps/degrade_data.py "${jobs[@]}" --seed "$seed" "${@:2}" "$data/$1"; }
each_condition add_noise
