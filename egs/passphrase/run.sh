#!/usr/bin/env bash
# Text-dependent verification: accept only the right speaker saying the right phrase.
# The corpus is the Free Spoken Digit Dataset, or a folder of enroll/SPEAKER/PHRASE_* and test/SPEAKER/PHRASE_*.
# With no --corpus it runs on synthetic voices.
#
#   ./run.sh --corpus /path/to/recordings
#   ./run.sh --corpus /path/to/recordings --network /path/to/campplus.onnx
set -euo pipefail -o allexport

systems="gmm-ubm hmm dtw dtw-order"      # confs in conf/systems, or conf files; the others are compared with the first
network=                                 # an ONNX file or hub id, which adds the system neural
network_config=                          # that network's input, if its metadata doesn't say: conf/fbank_wespeaker.conf
background=                              # DIR: a data directory of other speakers, to train on as well
mfcc_config=                             # swaps the cepstra of every system, which is then called SYSTEM+CONF
segment_config=conf/segment_phrase.conf  # what counts as speech
plots=true                               # draw DET and score plots (true or false)

caller_dir=$PWD
# shellcheck source=/dev/null
. "$(dirname -- "$0")/utils/run_stages.sh"
