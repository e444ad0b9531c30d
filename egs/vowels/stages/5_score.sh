# shellcheck shell=bash
. local/names.sh

for set in "${sets[@]}"; do
  test_set=$set
  [[ $target == speaker ]] || test_set+=_${target}_id
  list_classifiers "$set"
  folders=()
  for name in "${classifier_names[@]}"; do folders+=("$fold_scores/$set/$name"); done
  steps/evaluate_classifiers.py --test-set "$test_set" --source "$source" --seed "$seed" \
    --committee "$classifier_name,$partner" \
    --headline "$mfcc_name,$nrd_name,$mfcc_name+$nrd_name" --baselines "$mfcc_name/mfcc13,$mfcc_name+pitch" \
    "${folders[@]}" "$exp/results/$variant-$set"
done
