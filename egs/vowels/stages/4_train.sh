# shellcheck shell=bash
. local/names.sh
left_out=vowel
[[ $target == speaker ]] || left_out=speaker

for set in "${sets[@]}"; do
  archives=("$feats/"{"$mfcc_name","$nrd_name",pitch})
  systems=$mfcc_name,$nrd_name,$mfcc_name+$nrd_name,$mfcc_name+pitch,$mfcc_name+pitch+$nrd_name
  leave_out=$left_out
  if [[ $set == "$small_set" ]]; then
    archives+=("$feats/thesis/"{mfcc13,nrd14,nrd5})
    systems+=,mfcc13,nrd14,nrd5,mfcc13+nrd14,mfcc13+nrd5
    leave_out+=,frames
  fi

  list_classifiers "$set"
  for name in "${classifier_names[@]}"; do
    config=$shipped_conf/classifiers/$name.conf
    [[ $name != "$classifier_name" ]] || config=$classifier_config
    steps/cross_validate.py --config "$config" --nj "$nj" --cmd "$cmd" --seed "$((seed + 1))" \
      --target "$target" --leave-out "$leave_out" --systems "$systems" --test-frames 1 \
      "$data/$set" "${archives[@]}" "$fold_scores/$set/$name"
  done
done
