# shellcheck shell=bash
. local/common.sh # so that a mistyped system is found before any work

if [[ $corpus == synthetic && $protocol ]]; then
  echo "error: --protocol needs --corpus, the folder that its paths start from" >&2
  exit 1
fi

case $corpus in
  synthetic) local/make_synthetic.py --seed "$seed" "$corpus_dir" ;;
  download) local/download_librispeech.py --url "$download_url" "${protocol:-conf/two_second_protocol}" "$corpus_dir" ;;
  *) echo "using $corpus_dir" ;;
esac
