# shellcheck shell=bash
# Every stage sources this. It settles where the case's files are: as given, or else in the corpus folder.

if [[ $calls ]]; then
  source=${calls%/calls} source=${source##*/}
  [[ ! -e $calls/../SYNTHETIC.txt ]] || source=synthetic
elif [[ $corpus == synthetic && $reference$truth$questioned ]]; then
  echo "--reference, --truth and --questioned need --calls" >&2
  exit 1
else
  calls=$corpus_dir/calls
  [[ $reference || ! -e $corpus_dir/reference ]] || reference=$corpus_dir/reference
  [[ $truth || ! -e $corpus_dir/truth.csv ]] || truth=$corpus_dir/truth.csv
  [[ $questioned || ! -e $corpus_dir/questioned.wav ]] || questioned=$corpus_dir/questioned.wav
fi

truth_dir=${truth:+$data/truth}
thesis=
if [[ $truth ]] && chosen thesis "$experiments"; then
  thesis=$exp/results/${thesis_name}_$mfcc_name
fi
