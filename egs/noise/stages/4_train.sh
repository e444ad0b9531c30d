# shellcheck shell=bash
. local/common.sh

for i in "${!confs[@]}"; do
  dir=$exp/${names[i]}
  steps/train_system.py "${jobs[@]}" --system "${confs[i]}" --seed "$seed" \
    "${backgrounds[i]}" "$dir/feats" "$dir/system.npz"
  steps/enroll.py "${jobs[@]}" "$dir/system.npz" "$data/enroll" "$dir/models"
done
