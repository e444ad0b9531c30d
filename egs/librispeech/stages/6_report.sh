# shellcheck shell=bash
. local/common.sh

outputs=()
for test in "${tests[@]}"; do
  # This run's systems come first, then those of earlier runs that are still up to date.
  ours=("${names[@]/#/"$exp/"}")
  mapfile -d '' scores < <(utils/list_current.py "${ours[@]/%/"/scores/$test"}" "$exp"/*/scores/"$test")
  steps/evaluate.py --enroll "$data/enroll" --source "$source" --seed "$seed" --plots="$plots" \
    --skip-unscored "$data/$test" "${scores[@]}" "$exp/results/$test"
  outputs+=("$exp/results/$test" "${scores[@]/%"/scores/$test"/"/scoring/$test"}")
done

local/report.py "${outputs[@]}" "$exp/results.csv" "$exp/report.html"
