# shellcheck shell=bash disable=SC2034,SC2154
# Names that stages 3 to 5 share.

variant=$target-$mfcc_name-$nrd_name-$classifier_name
feats=$exp/feats/$mfcc_name-$nrd_name # both confs decide the frames
fold_scores=$exp/folds/$variant

# The slow classifiers and the thesis's protocol run on the small set. Your own folder is its only set.
small_set=thesis_size sets=(thesis_size all)
case $(<"$data/recordings/corpus_kind") in
  vocalset) large_classifiers=$sung_classifiers ;;
  hillenbrand) large_classifiers=$spoken_classifiers ;;
  folder) small_set=all sets=(all) ;;
esac

# Sets the array `classifier_names` to those that run on set $1, the headline's first.
list_classifiers() {
  local name list=$classifiers
  [[ $1 == "$small_set" ]] || list=$large_classifiers
  classifier_names=("$classifier_name")
  for name in ${list//,/ }; do
    [[ $name == "$classifier_name" ]] || classifier_names+=("$name")
  done
}
