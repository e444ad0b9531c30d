# shellcheck shell=bash
local/prepare_data.py --nj "$nj" --cmd "$cmd" --seed "$seed" --trials="$trials" --background="$background" \
  --background-files "$background_files" --test-seconds="$test_seconds" "$corpus_dir" "$data"
