#!/usr/bin/env bash
# The table of docs/benchmarks.md: each piece of work beside its peers. It takes about an hour.
# If an output disagrees with its peer's, the rest still run, and the run fails at the end.
#
#   KALDI_BIN=/path/to/kaldi/bin bench/run.sh LIBRISPEECH KALDI_RECIPE SETUP_MODEL SHERPA_PYTHON
set -euo pipefail
(($# == 4)) || { sed -n '2,5s/^# \{0,1\}//p' "$0" >&2 && exit 1; }
corpus=$1 kaldi_recipe=$2 model=$3 sherpa=$4
bench=$(dirname -- "$0")
# shellcheck source=/dev/null
. "$bench/../path.sh"
python3 -m pip install --quiet --editable "${TWOSEC_ROOT}[bench]"
python3 -m compileall -q "$TWOSEC_ROOT/src" # as pip does for an install that isn't editable

failed=
measure() {
  echo "== $* (at $((SECONDS / 60)) min)"
  "$bench/$1" "${@:2}" || failed+=" $1"
}
small=(--audio "$corpus" --hours 0.1) hour=(--audio "$corpus" --hours 1 --repeats 1)
large=(--audio "$corpus" --hours 10 --memory-hours 0.5 --repeats 2) # the first run may have to compile its loops

measure mfcc.py "${small[@]}"
measure mfcc.py "${large[@]}"
measure pitch.py "${small[@]}" --repeats 2
measure pitch.py "${large[@]}"
measure em_pass.py "${hour[@]}" --gaussians 256 --repeats 2 # the first run loads Numba
measure ubm.py "${hour[@]}"
measure speaker_gmms.py --audio "$corpus" --speakers 40 --repeats 2
measure speaker_gmms.py --audio "$corpus"
measure nnge.py --frames 5000
measure dtw.py --audio "$corpus"
measure ivector.py --audio "$corpus" --repeats 2 "$kaldi_recipe"
measure pairs.py
measure start_up.py --repeats 1 --recipes timit
measure network_speed.py --audio "$corpus" "$model" "$sherpa" --clip-minutes 10 --minutes 60 --repeats 1

measure command_start.py --audio "$corpus" --hours 0
measure command_start.py --audio "$corpus" --hours 0 --model "$model"
measure command_bulk.py "$corpus" --speakers 20
measure command_bulk.py "$corpus" --speakers 20 --model "$model"
measure command_bulk.py "$corpus" --hours 10 --files 500 5000 --ways command
measure command_bulk.py "$corpus" --hours 10 --files 500 5000 --ways command --model "$model"
measure command_bulk.py "$corpus" --hours 0.5 --files 500 --ways library

[[ ! $failed ]] || { echo "failed:$failed" >&2 && exit 1; }
