# shellcheck shell=bash disable=SC2034,SC2154
# Names that stages 3 to 5 share.

variant=$target-$mfcc_name-$nrd_name-$classifier_name

# The slow classifiers and the thesis's protocol run on the small set. Your own folder is its only set.
small_set=thesis_size sets=(thesis_size all)
case $(<"$data/recordings/corpus_kind") in
  vocalset) large_classifiers=$sung_classifiers ;;
  hillenbrand) large_classifiers=$spoken_classifiers ;;
  folder) small_set=all sets=(all) ;;
esac

# Sets the array `others` to the classifiers that run on set $1 beside the headline's.
list_classifiers() {
  local names name list=$classifiers
  [[ $1 == "$small_set" ]] || list=$large_classifiers
  read -ra names <<<"${list//,/ }"
  others=()
  for name in "${names[@]}"; do
    [[ $name == "$classifier_name" ]] || others+=("$name")
  done
}
