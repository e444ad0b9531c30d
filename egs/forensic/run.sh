#!/usr/bin/env bash
# Forensic voice comparison, with likelihood ratios and a report to hand in: a suspect's recordings against
# questioned ones, or a folder of calls against each other. With no options it makes a case of synthetic voices.
#
#   ./run.sh --known interview.wav --questioned calls/ --reference reference/ --work case16
#   ./run.sh --calls calls/ --reference reference/ --questioned unknown.wav --work case17
#   ./run.sh --calls calls/ --reference reference/ --truth truth.csv      also measures, and runs the thesis's methods
#   ./run.sh --corpus case/      a folder of calls/ and any of reference/, truth.csv and questioned.wav
set -euo pipefail
# shellcheck source=/dev/null
. "$(dirname -- "$0")/path.sh"
umask 077 # voices and findings are for their owner alone, as a store is
set -o allexport

known=                                 # DIR: or one file; the suspect's recordings, in place of --calls
calls=                                 # DIR: the calls, with any segmentations beside them
questioned=                            # FILE: the recording whose speaker is in question; with --known, also a folder
reference=                             # DIR: other speakers in like conditions, a subfolder each; without it, no ratios
reference_table=                       # FILE: a row for each of them; else speakers.csv in that folder, or FOLDER.csv
select=                                # (kept with corpus reference) which of them to use, such as sex=f,accent=north; or all
truth=                                 # FILE: who speaks in which call, as recording,speaker
known_side=                            # (kept with known) where a file holds several voices: A, B, a number or a label
questioned_side=                       # (kept with corpus questioned) the same for a questioned file
known_speakers=                        # (kept with known) how many voices a file with no labels holds; else it is found
questioned_speakers=                   # (kept with corpus questioned) the same for a questioned file
labels=                                # (kept with corpus calls known) what a segmentation's labels name; else auto (any of: auto speakers speech)
tier=                                  # (kept with corpus calls known) the one TextGrid tier to read; else all
case_config=                           # (kept with corpus calls known) the report's case number, examiner and so on: see conf/case.conf
model=                                 # FILE: the system that turns a recording into a vector; else --default-model
default_model=$(python3 -P -m twosec.api.home) # that of `twosec setup`; with none, model/calls.npz works alone
network=                               # (kept with corpus calls known) an ONNX file or hub id, in place of the model's network
network_config=                        # (kept with corpus calls known) that network's input, if its metadata doesn't say
experiments=thesis                     # with --truth, besides our method (any of: thesis)
mfcc_config=                           # the cepstra of the thesis's methods; else conf/mfcc_voicebox.conf
nrd_config=                            # NRD to join to those, such as conf/nrd_telephone.conf; else none
thesis_config=                         # their sizes; else conf/thesis.conf

# shellcheck source=/dev/null
. "$(dirname -- "$0")/utils/run_stages.sh"
