# shellcheck shell=bash
tests=()
while read -r test; do tests+=("$data/$test"); done <"$data/test_sets"

steps/segment.py --nj "$nj" --cmd "$cmd" --config "$segment_config" --keep-unusable=true \
  "$data/background" "$data/enroll" "${tests[@]}" "$data/speech"
