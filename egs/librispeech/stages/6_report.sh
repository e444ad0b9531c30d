# shellcheck shell=bash
# An evaluation is one process, so as many run side by side as there are jobs.
outputs=() running=()
trap wait EXIT

while read -r -u 3 test; do
  # The systems of earlier runs stand beside this run's, while they are up to date.
  candidates=() scores=()
  while read -r name; do candidates+=("$exp/$name/scores/$test"); done <"$exp/compared"
  while IFS= read -r -d '' file; do
    scores+=("$file")
    outputs+=("${file%/scores/*}/scoring/$test")
  done < <(utils/list_current.py "${candidates[@]}")

  steps/evaluate.py --enroll "$data/enroll" --source "$source" --seed "$seed" --plots="$plots" \
    --skip-unscored "$data/$test" "${scores[@]}" "$exp/results/$test" &
  outputs+=("$exp/results/$test") running+=($!)
  if ((${#running[@]} >= nj)); then
    wait "${running[0]}"
    running=("${running[@]:1}")
  fi
done 3<"$data/test_sets"
for evaluation in "${running[@]}"; do wait "$evaluation"; done

local/report.py "${outputs[@]}" "$exp/results.csv" "$exp/report.html"
