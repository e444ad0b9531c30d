# shellcheck shell=bash
. local/common.sh

add_noise() { steps/degrade_data.py "${jobs[@]}" --seed "$seed" "${@:2}" "$data/$1"; }

steps/estimate_alpha.py --source "$source" --out-dir "$exp/results/alpha" "$data/noise"
each_noise add_noise
each_alpha add_noise
