# shellcheck shell=bash
. local/names.sh
cross_validate=(steps/cross_validate.py --nj "$nj" --cmd "$cmd" --seed "$((seed + 1))")

for set in "${sets[@]}"; do
  archives=("$feats/"{"$mfcc_name","$nrd_name",pitch})
  systems=$mfcc_name,$nrd_name,$mfcc_name+$nrd_name,$mfcc_name+pitch,$mfcc_name+pitch+$nrd_name
  leave_out=$(left_out "$target")
  if [[ $target == phonation ]]; then
    archives+=("${source_feats[@]}")
    systems+=,$source_systems
  fi
  if [[ $set == "$small_set" ]]; then
    archives+=("$feats/thesis/"{mfcc13,nrd14,nrd5})
    systems+=,mfcc13,nrd14,nrd5,mfcc13+nrd14,mfcc13+nrd5
    leave_out+=,frames
  fi

  list_classifiers "$set"
  for name in "${classifier_names[@]}"; do
    config=$shipped_conf/classifiers/$name.conf
    [[ $name != "$classifier_name" ]] || config=$classifier_config
    "${cross_validate[@]}" --config "$config" \
      --target "$target" --leave-out "$leave_out" --systems "$systems" --test-frames 1 \
      "$data/$set" "${archives[@]}" "$fold_scores/$set/$name"
  done
done

# The thesis's figures 3.2 and 3.3 by its own protocol and classifier, and then with no recording split.
for compared in ${comparisons//,/ }; do
  archives=("$feats/"{"$mfcc_name","$nrd_name"} "${source_feats[@]}")
  systems=$mfcc_name,$nrd_name,$source_systems
  folds=$exp/folds/source_$compared-$source_variant
  "${cross_validate[@]}" --config "$shipped_conf/classifiers/knn.conf" \
    --target "$compared" --leave-out frames --systems "$systems,mfcc13,nrd14" \
    "$data/$small_set" "${archives[@]}" "$feats/thesis/"{mfcc13,nrd14} "$folds/frames/knn"
  "${cross_validate[@]}" --config "$classifier_config" \
    --target "$compared" --leave-out "$(left_out "$compared")" --systems "$systems" \
    "$data/all" "${archives[@]}" "$folds/held_out/$classifier_name"
done
