# shellcheck shell=bash
. local/common.sh

outputs=()
for test in "${tests[@]}"; do
  scores=()
  for name in "${names[@]}"; do
    scores+=("$exp/$name/scores/$test")
    outputs+=("$exp/$name/scoring/$test")
  done
  steps/evaluate.py --enroll "$data/enroll" --source "$source" --seed "$seed" --plots="$plots" \
    --skip-unscored "$data/$test" "${scores[@]}" "$exp/results/$test"
  outputs+=("$exp/results/$test")
done

local/report.py "${outputs[@]}" "$exp/results.csv" "$exp/report.html"
