# shellcheck shell=bash
. local/common.sh

score() { # TEST_SET
  steps/score.py "${jobs[@]}" "$dir/system.npz" "$dir/models" "$data/$1" "$dir/scoring/$1" "$dir/scores/$1"
  scored+=("$data/$1" "$dir/scores/$1")
}

for name in "${names[@]}"; do
  dir=$exp/$name scored=()
  score test_clean
  each_noise score
  each_alpha score
  local/evaluate.py --system "$name" --source "$source" --seed "$seed" \
    "$data/test_clean" "${scored[@]}" "$exp/results/system_$name"
done
