# shellcheck shell=bash
case $corpus in
  synthetic) local/make_voices.py --seed "$seed" "$corpus_dir" ;;
  download) echo "This recipe downloads nothing: give --corpus the folder of a corpus." >&2; exit 1 ;;
  *) echo "using $corpus_dir" ;;
esac
