# shellcheck shell=bash
. local/common.sh
logs=()

# Both systems meet the same verification trials. The GMMs' accuracy is already among the results.
if [[ -n $(ubm_folds) ]]; then
  evaluate=(steps/evaluate.py --source "$source" --seed "$seed" --enroll "$data/train" --skip-unscored
    --verify-only "$system")
  "${evaluate[@]}" --plots=false "$data/verification/one_sentence" \
    "$exp"/{"$system","$ubm_system"}/scores/one_sentence "$exp/results/${system}_verification_$ubm_name"
  "${evaluate[@]}" --experiment short_tests "$data/verification/quarter_second" \
    "$exp"/{"short_tests/$system","$ubm_system"}/scores/quarter_second \
    "$exp/results/${system}_verification_${ubm_name}_short_tests"
  logs+=("$ubm_dir/conf")
  for fold in $(ubm_folds); do logs+=("$ubm_dir/$fold/scoring/"{one_sentence,quarter_second}); done
elif [[ -n $ubm_config ]]; then
  logs+=("$data/verification")
fi

local/report.py "$exp"/results/* ${logs[@]+"${logs[@]}"} "$exp/results.csv" "$exp/report.html"
