# shellcheck shell=bash
. local/case.sh

if [[ $known ]]; then
  echo "using $known"
elif [[ $calls != "$corpus_dir/calls" || $corpus == "$corpus_dir" ]]; then
  echo "using $calls"
elif [[ $corpus == synthetic ]]; then
  local/make_synthetic.py --seed "$seed" "$corpus_dir"
else
  echo "there is no telephone case to download; give --calls or --known" >&2
  exit 1
fi
