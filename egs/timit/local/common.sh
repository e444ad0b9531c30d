# shellcheck shell=bash disable=SC2034,SC2154
# Names that stages 2 to 6 share.

feats=$exp/feats/$mfcc_name
system=${gmm_name}_$mfcc_name

# The GMM-UBM system is named after its conf, and after the features if they were swapped.
ubm_system=$ubm_name
[[ $mfcc_name == mfcc_voicebox ]] || ubm_system+=+$mfcc_name
ubm_dir=$exp/$ubm_system

# Prints the name of each division into background and tested speakers: fold1, and fold2 if halves rotate.
ubm_folds() {
  if [[ -n $ubm_config ]]; then cat "$data/verification/folds"; fi
}

# The data directories, under $data, on which the experiments compare MFCC and NRD with GMMs.
conditions=
if chosen steady "$experiments"; then conditions+=" automatic/vowels automatic/steady"; fi
if chosen telephone "$experiments" || [[ -n $telephone_codec ]]; then conditions+=" telephone"; fi
if chosen nrd "$experiments" || [[ -n $nrd_config && -z $conditions ]]; then conditions="vowels$conditions"; fi

nrd_conf=${nrd_config:-$shipped_conf/nrd.conf}
phase_name=${mfcc_name}_${nrd_name:-nrd}

# For condition $1, sets the arrays nrd_confs, and archives: those of the MFCC and of each NRD.
condition_features() {
  local conf
  nrd_confs=("$nrd_conf")
  if [[ $1 == telephone && $nrd_name != nrd_telephone ]]; then nrd_confs+=("$shipped_conf/nrd_telephone.conf"); fi
  archives=()
  for conf in "$mfcc_config" "${nrd_confs[@]}"; do
    archives+=("$exp/phase/$phase_name/$1/feats/$(basename -- "${conf%.*}")")
  done
}
