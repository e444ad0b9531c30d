#!/usr/bin/env bash
# Compare the voices in a case of telephone calls: likelihood ratios for every pair and for a questioned call,
# groups of calls by speaker, and a report to hand in. With no options it makes a case of synthetic voices.
#
#   ./run.sh --calls calls/ --reference reference/ --questioned unknown.wav --work case17
#   ./run.sh --calls calls/ --reference reference/ --truth truth.csv      also measures, and runs the thesis's methods
#   ./run.sh --corpus case/      a folder of calls/ and any of reference/, truth.csv and questioned.wav
set -euo pipefail -o allexport

calls=                                 # DIR: the calls, with any segmentations beside them
reference=                             # DIR: other speakers in like conditions, a subfolder each; without it, no ratios
truth=                                 # FILE: who speaks in which call, as recording,speaker
questioned=                            # FILE: the call whose speaker is in question
questioned_side=                       # where that file holds several voices: A, B or a label
labels=auto                            # what a segmentation's labels name (any of: auto speakers speech)
tier=                                  # the one TextGrid tier to read; else all
model=model/calls.npz                  # FILE: the system that turns a recording into a vector
experiments=thesis                     # with --truth, besides our method (any of: thesis)
mfcc_config=                           # the cepstra of the thesis's methods; else conf/mfcc_voicebox.conf
nrd_config=                            # NRD to join to those, such as conf/nrd_telephone.conf; else none
thesis_config=                         # their sizes; else conf/thesis.conf

# shellcheck source=/dev/null
. "$(dirname -- "$0")/utils/run_stages.sh"
