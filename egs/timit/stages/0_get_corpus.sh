# shellcheck shell=bash
case $corpus in
  synthetic) local/make_synthetic.py --seed "$seed" "$corpus_dir" ;;
  download) local/download.py "$download_url" "$download_checksum" "$corpus_dir" ;;
  *) echo "using $corpus_dir" ;;
esac
