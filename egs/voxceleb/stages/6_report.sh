# shellcheck shell=bash
outputs=()
while read -r -u 3 list test; do
  # The systems of earlier runs stand beside this run's, while they are up to date.
  candidates=() scores=()
  while read -r name; do candidates+=("$exp/$name/scores/$test"); done <"$exp/compared"
  while IFS= read -r -d '' file; do
    scores+=("$file")
    outputs+=("${file%/scores/*}/scoring/$test")
  done < <(utils/list_current.py "${candidates[@]}")

  steps/evaluate.py --config conf/evaluate.conf --p-target "$p_target" --enroll "$data/enroll" --data "$data/$test" \
    --test-set "$list" --source "$source" --seed "$seed" --plots="$plots" --skip-unscored \
    "$data/lists/$list" "${scores[@]}" "$exp/results/$list"
  outputs+=("$exp/results/$list")
done 3<"$data/evaluations"

local/report.py --p-target "$p_target" "${outputs[@]}" "$exp/results.csv" "$exp/report.html"
