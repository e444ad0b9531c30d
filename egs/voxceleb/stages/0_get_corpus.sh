# shellcheck shell=bash
# First, so that a mistyped system is found before any work. Every stage needs it, so it is never just checked.
TWOSEC_CHECK_ONLY='' steps/configure_systems.py --mfcc-config="$mfcc_config" --nrd-config="$nrd_config" \
  --network="$network" --network-config="$network_config" \
  --sample-frequency "$sample_frequency" --background "$data/speech/background" --conf-dir "$caller_dir" \
  "$systems" "$exp"

case $corpus in
  synthetic) local/make_synthetic.py --seed "$seed" "$corpus_dir" ;;
  download) echo "error: VoxCeleb has no free download; give --corpus the folder of your copy" >&2 && exit 1 ;;
  *) echo "using $corpus_dir" ;;
esac
