#!/usr/bin/env bash
# Every speed figure of docs/benchmarks.md, each step beside its peers. It takes about 40 minutes.
# A step whose output disagrees with its peer's stops the run.
#
#   KALDI_BIN=/path/to/kaldi/bin bench/run.sh /path/to/LibriSpeech /path/to/kaldi-ivector.sh
set -euo pipefail
(($# == 2)) || { sed -n '2,5s/^# \?//p' "$0" >&2 && exit 1; }
bench=$(dirname -- "$0")
# shellcheck source=/dev/null
. "$bench/../path.sh"
python3 -m pip install --quiet --editable "${TWOSEC_ROOT}[bench]"

small=(--audio "$1" --hours 0.1) hour=(--audio "$1" --hours 1 --repeats 1) large=(--audio "$1" --hours 10 --repeats 1)

"$bench/mfcc.py" "${small[@]}"
"$bench/mfcc.py" "${large[@]}" --repeats 2
"$bench/pitch.py" "${small[@]}"
"$bench/pitch.py" "${large[@]}"
"$bench/em_pass.py" "${small[@]}"
"$bench/em_pass.py" "${hour[@]}"
"$bench/em_pass.py" "${large[@]}" --gaussians 256 # with 2048, scikit-learn would need over 100 GB
"$bench/ubm.py" "${hour[@]}"
"$bench/ubm.py" "${large[@]}"
"$bench/speaker_gmms.py" --audio "$1" --speakers 40 --peer-step 1 --repeats 2
"$bench/speaker_gmms.py" --audio "$1"
"$bench/nnge.py"
"$bench/dtw.py" --audio "$1"
[[ ! ${HILLENBRAND:-} ]] || "$bench/voice_quality.py" --audio "$HILLENBRAND"
[[ ! ${SENKO_PYTHON:-} ]] || "$bench/diarisation.py" "$1/dev-clean" "$SENKO_PYTHON"
"$bench/ivector.py" --audio "$1" "$2"
"$bench/pairs.py"
"$bench/start_up.py"
"$bench/command_start.py" --audio "$1"
