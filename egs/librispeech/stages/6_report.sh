# shellcheck shell=bash
outputs=()
while read -r -u 3 test; do
  # The systems of earlier runs stand beside this run's, while they are up to date.
  candidates=() scores=()
  while read -r name; do candidates+=("$exp/$name/scores/$test"); done <"$exp/compared"
  while IFS= read -r -d '' file; do
    scores+=("$file")
    outputs+=("${file%/scores/*}/scoring/$test")
  done < <(utils/list_current.py "${candidates[@]}")

  steps/evaluate.py --enroll "$data/enroll" --source "$source" --seed "$seed" --plots="$plots" \
    --skip-unscored "$data/$test" "${scores[@]}" "$exp/results/$test"
  outputs+=("$exp/results/$test")
done 3<"$data/test_sets"

local/report.py "${outputs[@]}" "$exp/results.csv" "$exp/report.html"
