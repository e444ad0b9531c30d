# shellcheck shell=bash disable=SC2154
# Stages 3 to 5 of any system, in $exp/NAME. The options after the named arguments go to the tools.

jobs=(--nj "$nj" --cmd "$cmd")

extract() { # NAME CONF BACKGROUND [OPTION...]
  steps/compute_system_feats.py "${jobs[@]}" --system "$2" --seed "$seed" "${@:4}" "$3" "$exp/$1/feats"
}

train_and_enroll() { # NAME CONF BACKGROUND [OPTION...]
  local dir=$exp/$1
  steps/train_system.py "${jobs[@]}" --system "$2" --seed "$seed" "${@:4}" "$3" "$dir/feats" "$dir/system.npz"
  steps/enroll.py "${jobs[@]}" "$dir/system.npz" "$data/enroll" "$dir/models"
}

score() { # NAME TEST_SET
  local dir=$exp/$1
  steps/score.py "${jobs[@]}" "$dir/system.npz" "$dir/models" "$data/$2" "$dir/scoring/$2" "$dir/scores/$2"
}
