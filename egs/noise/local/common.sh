# shellcheck shell=bash disable=SC2154,SC2034
# For the stages: the two systems' `names`, `confs` and `backgrounds`, and the test conditions.

if [[ $paper_name == "$robust_name" ]]; then
  echo "error: outputs are named after the confs, and both are called $paper_name; rename one" >&2
  exit 1
fi
names=("$paper_name" "$robust_name")
confs=("$paper_config" "$robust_config")
backgrounds=("$data/ubm" "$data/background")
. local/systems.sh

read -ra snr_list <<<"${snrs//,/ }"
read -ra alpha_list <<<"${alphas//,/ }"
if [[ $alphas == none ]]; then alpha_list=(); fi

# These call `COMMAND TEST_SET OPTION...` for each condition, with the options that degrade the tests for it.
each_noise() { # COMMAND
  local file snr
  for file in "$data"/noise/*.wav; do
    for snr in "${snr_list[@]}"; do
      "$1" "test_$(basename -- "$file" .wav)_$snr" --noise-dir "$file" --snr="$snr" "$data/test_clean"
    done
  done
}

each_alpha() { # COMMAND
  local level alpha
  for level in power median; do
    for alpha in "${alpha_list[@]}"; do
      "$1" "sweep_${level}_$alpha" --noise stable --alpha "$alpha" --noise-level "$level" --snr="$sweep_snr" \
        "$data/sweep_clean"
    done
  done
}
