# shellcheck shell=bash
# First, so that a mistyped conf is found before any work. Every stage needs it, so it is never just checked.
TWOSEC_CHECK_ONLY='' steps/configure_systems.py --mfcc-config="$mfcc_config" --nrd-config="$nrd_config" \
  --network="$network" --network-config="$network_config" \
  --first-background "$data/ubm" --background "$data/speech/background" "$paper_config" "$robust_config" "$exp"

case $corpus in
  synthetic) local/make_synthetic.py --seed "$seed" "$corpus_dir" ;;
  download) local/download_librispeech.py --url "$download_url" conf/two_second_protocol "$corpus_dir" ;;
  *) echo "using $corpus_dir" ;;
esac

local/prepare_noise.py --noise-dir="$noise_dir" --noises "$noises" --seed "$seed" "$data/noise"
