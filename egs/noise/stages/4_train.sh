# shellcheck shell=bash
. local/common.sh

for i in "${!confs[@]}"; do
  train_and_enroll "${names[i]}" "${confs[i]}" "${backgrounds[i]}"
done
