#!/usr/bin/env bash
# Lima and Coelho's experiment: verify ten speakers, enrolled on clean speech, in two noises at two levels.
# It then tests their claim that impulsive noise hurts more, and repeats it all with the robust system.
# With no --corpus it runs on synthetic voices, and with no --noise-dir on generated noise.
#
#   ./run.sh --corpus /path/to/LibriSpeech --noise-dir /path/to/noisex92
#   ./run.sh --corpus /path/to/LibriSpeech --noise-dir /path/to/noisex92 --noises "babble machinegun"
set -euo pipefail -o allexport

noise_dir=                                # DIR: noise recordings; else two noises are generated
noises=auto                               # files in it, with no suffix; auto is f16 and factory1 if both are there, else all
snrs="10 4"                               # signal-to-noise ratios, dB
lengths="25 10 5 2 1"                     # of the tests, s
alphas="2.0 1.8 1.6 1.4 1.2 1.0"          # of the sweep, which compares the others with the first; none skips it
sweep_snr=10                              # dB
background_speakers=all                   # how many the robust system trains on; the paper's UBM has 20
paper_config=conf/paper.conf              # the paper's system
robust_config=conf/systems/robust.conf    # the system set beside it
mfcc_config=                              # swaps the cepstra of every system, which is then called SYSTEM+CONF
nrd_config=                               # the same for NRD; if no system has any, the system nrd is added
network=                                  # an ONNX file or hub id, in place of CAM++; if no system has a network, neural is added
network_config=                           # that network's input, if its metadata doesn't say: conf/fbank_wespeaker.conf
segment_config=conf/segment.conf          # what counts as speech in the robust system's background
download_url=https://www.openslr.org/resources/12  # the folder that has LibriSpeech's archives

per_utterance=false
# shellcheck source=/dev/null
. "$(dirname -- "$0")/utils/run_stages.sh"
