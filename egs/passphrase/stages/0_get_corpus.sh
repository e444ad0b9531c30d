# shellcheck shell=bash
case $corpus in
  synthetic) local/make_synthetic.py --seed "$seed" "$corpus_dir" ;;
  download)
    echo "error: this recipe downloads no corpus; give --corpus a folder (see docs/passphrase.md)" >&2
    exit 1
    ;;
  *) echo "using $corpus_dir" ;;
esac
