#!/usr/bin/env bash
# Train speaker recognisers on background speakers, enrol others, and score two-second tests against them.
# With no --corpus it runs on synthetic voices.
#
#   ./run.sh --corpus /path/to/LibriSpeech --systems "gmm-ubm ivector best"
#   ./run.sh --corpus /path/to/LibriSpeech --systems gmm-ubm --mfcc-config conf/mfcc_kaldi.conf
#   ./run.sh --corpus download
#   ./run.sh --corpus /path/to/audio --protocol /path/to/lists --systems my.conf
set -euo pipefail -o allexport

systems="gmm-ubm ivector best"    # names of confs in conf/systems, or conf files; the others are compared with the first
mfcc_config=                      # swaps the cepstra of every system, which is then called SYSTEM+CONF
nrd_config=                       # the same for NRD; if no system has any, the system nrd is added
network=                          # an ONNX file or hub id, in place of CAM++; if no system has a network, neural is added
network_config=                   # that network's input, if its metadata doesn't say: conf/fbank_wespeaker.conf
segment_config=conf/segment.conf  # what counts as speech
protocol=                         # DIR: data directories background, enroll and test_*; else the two-second lists
per_utterance=false               # a model for each enrolment utterance, so that trials are pairs of recordings (true or false)
sample_frequency=0                # Hz, for all the systems, such as 8000 for telephone speech; 0 takes each conf's
plots=true                        # draw DET, score and confusion plots (true or false)
download_url=https://www.openslr.org/resources/12  # the folder that has LibriSpeech's archives

caller_dir=$PWD
# shellcheck source=/dev/null
. "$(dirname -- "$0")/utils/run_stages.sh"
