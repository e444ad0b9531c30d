# shellcheck shell=bash
. local/common.sh

score_set() { # TEST_SET
  score "$name" "$1"
  scored+=("$data/$1" "$exp/$name/scores/$1")
}

for name in "${names[@]}"; do
  scored=()
  score_set test_clean
  each_noise score_set
  each_alpha score_set
  local/evaluate.py --system "$name" --source "$source" --seed "$seed" \
    "$data/test_clean" "${scored[@]}" "$exp/results/system_$name"
done
