# shellcheck shell=bash
. local/common.sh

for i in "${!confs[@]}"; do
  steps/compute_system_feats.py "${jobs[@]}" --system "${confs[i]}" --seed "$seed" \
    --sample-frequency "$sample_frequency" "$data/background" "$exp/${names[i]}/feats"
done
