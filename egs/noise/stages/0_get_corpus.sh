# shellcheck shell=bash
case $corpus in
  synthetic) local/make_synthetic.py --seed "$seed" "$corpus_dir" ;;
  download) local/download_librispeech.py --url "$download_url" conf/two_second_protocol "$corpus_dir" ;;
  *) echo "using $corpus_dir" ;;
esac

local/prepare_noise.py --noise-dir="$noise_dir" --noises "$noises" --seed "$seed" "$data/noise"
