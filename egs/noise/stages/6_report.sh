# shellcheck shell=bash
. local/sets.sh

logs=()
while read -r -u 3 name; do
  # shellcheck source=/dev/null
  . "$exp/$name/paths.sh"
  scored=()
  for test_dir in "${tests[@]}"; do
    scored+=("$test_dir" "$dir/scores/${test_dir##*/}")
    logs+=("$dir/scoring/${test_dir##*/}")
  done
  [[ $baseline && -d $baseline/scores ]] || baseline=
  local/evaluate.py --system "$name" --baseline="${baseline:+$baseline/scores}" --source "$source" --seed "$seed" \
    "$data/test_clean" "${scored[@]}" "$exp/results/system_$name"
done 3<"$exp/systems"

local/report.py "$exp"/results/* "${logs[@]}" "$exp/results.csv" "$exp/report.html"
