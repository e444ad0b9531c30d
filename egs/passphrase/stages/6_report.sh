# shellcheck shell=bash
. local/folds.sh

# The systems of earlier runs stand beside this run's, while they are up to date.
candidates=() current=() outputs=()
while read -r name; do candidates+=("$exp/$name/scores"); done <"$exp/fold1/compared"
for folder in "$exp"/fused{,+*}/scores; do [[ ! -d $folder ]] || candidates+=("$folder"); done
while IFS= read -r -d '' folder; do current+=("$folder"); done < <(utils/list_current.py "${candidates[@]}")

while read -r -u 3 test; do
  steps/evaluate.py --source "$source" --seed "$seed" --plots="$plots" --identify=false --skip-unscored \
    "$data/$test" "${current[@]/%//$test}" "$exp/results/$test"
  outputs+=("$exp/results/$test")
done 3<"$data/test_sets"

add_logs() { while read -r name; do outputs+=("$exp/$name/scoring/test"); done <"$exp/systems"; }
in_each_fold add_logs

local/report.py "${outputs[@]}" "${current[@]}" "$exp/results.csv" "$exp/report.html"
