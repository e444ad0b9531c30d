# shellcheck shell=bash
. local/common.sh

for i in "${!confs[@]}"; do
  steps/compute_system_feats.py "${jobs[@]}" --system "${confs[i]}" --seed "$seed" \
    "${backgrounds[i]}" "$exp/${names[i]}/feats"
done
