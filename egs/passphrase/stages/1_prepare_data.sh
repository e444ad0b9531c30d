# shellcheck shell=bash
. local/folds.sh

local/prepare_data.py --seed "$seed" --background="$background" "$corpus_dir" "$data"

# The systems work at the corpus's rate. Every stage needs their confs, so this is never just checked.
configure() {
  TWOSEC_CHECK_ONLY='' steps/configure_systems.py --mfcc-config="$mfcc_config" --network="$network" \
    --network-config="$network_config" --sample-frequency "$(<"$data/sample_frequency")" \
    --background "$data/speech/background" --conf-dir "$caller_dir" "$systems" "$exp"
}
in_each_fold configure
