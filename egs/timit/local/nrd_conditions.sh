# shellcheck shell=bash disable=SC2034,SC2154
# The data directories, under $data, on which the chosen experiments compare MFCC and NRD with GMMs.
conditions=()
if chosen nrd "$experiments"; then conditions+=(vowels); fi
if chosen steady "$experiments"; then conditions+=(automatic/vowels automatic/steady); fi
if chosen telephone "$experiments"; then conditions+=(telephone); fi

# For condition $1, sets the arrays nrd_confs, and feats: the archives of the MFCC and of each NRD.
condition_features() {
  local conf
  nrd_confs=("$nrd_config")
  if [[ $1 == telephone && $nrd_name != nrd_telephone ]]; then nrd_confs+=("$shipped_conf/nrd_telephone.conf"); fi
  feats=()
  for conf in "$mfcc_config" "${nrd_confs[@]}"; do
    feats+=("$exp/phase/feats/$1/$(basename -- "${conf%.*}")")
  done
}
