# shellcheck shell=bash
# Every stage sources this. It settles where the case's files are: as given, or else in the corpus folder.

if [[ $known && $calls$truth ]]; then
  echo "--known is for one suspect, and takes neither --calls nor --truth" >&2
  exit 1
elif [[ ! $known$calls ]]; then
  if [[ $corpus == synthetic && $reference$truth$questioned ]]; then
    echo "--reference, --truth and --questioned need --calls or --known" >&2
    exit 1
  fi
  calls=$corpus_dir/calls
  [[ $reference || ! -e $corpus_dir/reference ]] || reference=$corpus_dir/reference
  [[ $truth || ! -e $corpus_dir/truth.csv ]] || truth=$corpus_dir/truth.csv
  [[ $questioned || ! -e $corpus_dir/questioned.wav ]] || questioned=$corpus_dir/questioned.wav
fi

truth_dir=${truth:+$data/truth}
comparison=${calls:+$exp/comparison}
model=${model:-${default_model:+$default_model/system.npz}}

# From stage 3 on: the systems that are used, and the options that name their vectors.
find_vectors() {
  network_system=$(<"$exp/systems/network.txt") supervector_system=$(<"$exp/systems/supervector.txt")
  vectors=(--supervectors "$exp/feats/vectors" --network-vectors "${network_system:+$exp/feats/network}")
}

# The thesis's methods run if $thesis names a folder for their results. Before stage 0 has made the synthetic
# case, its truth file is still to come.
thesis=
if [[ $truth || $corpus/$calls == "synthetic/$corpus_dir/calls" ]] && chosen thesis "$experiments"; then
  mfcc_config=${mfcc_config:-$shipped_conf/mfcc_voicebox.conf} mfcc_name=${mfcc_name:-mfcc_voicebox}
  thesis_config=${thesis_config:-conf/thesis.conf}
  feats_name=$mfcc_name${nrd_name:++$nrd_name}
  thesis=$exp/results/${thesis_name:-thesis}_$feats_name
elif [[ $mfcc_config$nrd_config$thesis_config ]]; then
  echo "--mfcc-config, --nrd-config and --thesis-config are for the thesis's methods, which need --truth and" \
    "--experiments thesis. The ratios use the features of --model." >&2
  exit 1
fi
