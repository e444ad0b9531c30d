# shellcheck shell=bash disable=SC2034,SC2154
# The data directories that stages 3 to 5 enrol and test. Stage 2 makes one for each test condition.

# Calls `COMMAND TEST_SET OPTION...` for each, with the options of steps/degrade_data.py that make it.
each_condition() { # COMMAND
  local file snr level alpha
  for file in "$data"/noise/*.wav; do
    for snr in ${snrs//,/ }; do
      "$1" "test_$(basename -- "$file" .wav)_$snr" --noise-dir "$file" --snr="$snr" "$data/test_clean"
    done
  done
  [[ $alphas != none ]] || return 0
  for level in power median; do
    for alpha in ${alphas//,/ }; do
      "$1" "sweep_${level}_$alpha" --noise stable --alpha "$alpha" --noise-level "$level" --snr="$sweep_snr" \
        "$data/sweep_clean"
    done
  done
}

enroll=$data/enroll
tests=("$data/test_clean")
list_test() { tests+=("$data/$1"); }
each_condition list_test
