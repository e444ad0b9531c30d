# shellcheck shell=bash
. local/common.sh

for i in "${!confs[@]}"; do
  train_and_enroll "${names[i]}" "${confs[i]}" "$data/background" --sample-frequency "$sample_frequency"
done
