# shellcheck shell=bash
. local/case.sh

if [[ $calls != "$corpus_dir/calls" || $corpus == "$corpus_dir" ]]; then
  echo "using $calls"
elif [[ $corpus == synthetic ]]; then
  local/make_synthetic.py --seed "$seed" "$corpus_dir"
else
  echo "there is no telephone case to download; give --calls" >&2
  exit 1
fi
