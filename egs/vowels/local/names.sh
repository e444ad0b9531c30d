# shellcheck shell=bash disable=SC2034,SC2154
# Names that stages 3 to 5 share.

variant=$target-$mfcc_name-$nrd_name-$classifier_name
feats=$exp/feats/$mfcc_name-$nrd_name # both confs decide the frames
fold_scores=$exp/folds/$variant

# Phonation is told by the voice source, which is then in the headline and needs no comparison of its own.
source_systems=$glottal_name,pulse,voice_quality,$glottal_name+voice_quality,$mfcc_name+$glottal_name
source_feats=("$feats/source/$glottal_name/"{"$glottal_name",pulse} "$feats/source/voice_quality")
source_variant=$mfcc_name-$nrd_name-$glottal_name-$classifier_name
if [[ $target == phonation ]]; then
  comparisons=
  variant+=-$glottal_name fold_scores+=-$glottal_name
fi

# What a fold leaves out when $1 is to be recognised.
left_out() {
  if [[ $1 == speaker ]]; then echo vowel; else echo speaker; fi
}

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
