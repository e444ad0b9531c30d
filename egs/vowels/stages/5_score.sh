# shellcheck shell=bash
. local/names.sh
evaluate=(steps/evaluate_classifiers.py --source "$source" --seed "$seed")
headline=$mfcc_name,$nrd_name,$mfcc_name+$nrd_name
[[ $target != phonation ]] || headline=$mfcc_name,$nrd_name,$glottal_name,voice_quality,$glottal_name+voice_quality

for set in "${sets[@]}"; do
  test_set=$set
  [[ $target == speaker ]] || test_set+=_${target}_id
  list_classifiers "$set"
  folders=()
  for name in "${classifier_names[@]}"; do folders+=("$fold_scores/$set/$name"); done
  "${evaluate[@]}" --test-set "$test_set" --committee "$classifier_name,$partner" \
    --headline "$headline" --baselines "$mfcc_name/mfcc13,$mfcc_name+pitch" \
    "${folders[@]}" "$exp/results/$variant-$set"
done

for compared in ${comparisons//,/ }; do
  name=source_$compared-$source_variant
  "${evaluate[@]}" --test-set "source_$compared" "$exp/folds/$name/frames/knn" "$exp/results/$name-frames"
  "${evaluate[@]}" --test-set "source_$compared" --baselines "$mfcc_name" \
    "$exp/folds/$name/held_out/$classifier_name" "$exp/results/$name-held_out"
done
