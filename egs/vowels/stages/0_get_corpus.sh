# shellcheck shell=bash
voices=(--seed "$seed")
[[ $target != phonation ]] || voices+=(--phonations true --num-speakers 12)

case $corpus in
  synthetic) local/make_voices.py "${voices[@]}" "$corpus_dir" ;;
  download) echo "This recipe downloads nothing: give --corpus the folder of a corpus." >&2; exit 1 ;;
  *) echo "using $corpus_dir" ;;
esac
