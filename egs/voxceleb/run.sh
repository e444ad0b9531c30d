#!/usr/bin/env bash
# Verify pairs of recordings, as VoxCeleb lists them: EER and minDCF, whole and with tests cut to 2 s.
# With no --corpus it runs on synthetic voices.
#
#   ./run.sh --corpus /path/to/voxceleb1 --systems "ivector neural"
#   ./run.sh --corpus /path/to/voxceleb1 --trials list_test_all2.txt --background /path/to/voxceleb2
#   ./run.sh --corpus /path/to/voxceleb1 --systems neural --network my.onnx
set -euo pipefail -o allexport

systems="gmm-ubm ivector"         # names of confs in conf/systems, or conf files; the others are compared with the first
trials=                           # FILE: lines of `1|0 a.wav b.wav`, or a folder of such .txt; else the corpus's veri_test2.txt
background=                       # DIR: a tree to train on, such as VoxCeleb2; else the corpus. Speakers in the trials are left out.
background_files=8                # most files of each background speaker; 0 for all
test_seconds=2                    # tests are also cut to their middle so many seconds: 1,2,5, or "" for no cuts
p_target=0.01                     # the prior of minDCF; VoxSRC's is 0.05
mfcc_config=                      # swaps the cepstra of every system, which is then called SYSTEM+CONF
nrd_config=                       # the same for NRD; if no system has any, the system nrd is added
network=                          # an ONNX file or hub id, in place of CAM++; if no system has a network, neural is added
network_config=                   # that network's input, if its metadata doesn't say: conf/fbank_wespeaker.conf
segment_config=conf/segment.conf  # what counts as speech
sample_frequency=0                # Hz, for all the systems; 0 takes each conf's
plots=true                        # draw DET and score plots (true or false)

per_utterance=true
caller_dir=$PWD
# shellcheck source=/dev/null
. "$(dirname -- "$0")/utils/run_stages.sh"
