# shellcheck shell=bash
protocol=conf/two_second_protocol
if [[ $source == synthetic ]]; then protocol=$corpus_dir/protocol; fi
if [[ $background_speakers == all ]]; then background_speakers=0; fi

local/prepare_data.py --lengths "$lengths" --background-speakers "$background_speakers" --seed "$seed" \
  "$corpus_dir" "$protocol" "$data"/{background,ubm,enroll,test_clean,sweep_clean}
