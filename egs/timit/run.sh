#!/usr/bin/env bash
# Identify TIMIT's speakers from one sentence, about two seconds of speech, with MFCC and one GMM a speaker.
# This is the thesis's main experiment. A GMM-UBM verifies the same speakers.
# With no --corpus it runs on synthetic voices.
#
#   ./run.sh --corpus download                            the free sample of 16 speakers
#   ./run.sh --corpus /path/to/TIMIT --populations all    all 630
#   ./run.sh --stage 3 --mfcc-config conf/mfcc_kaldi.conf
#   ./run.sh --nrd-config conf/nrd.conf                   MFCC against NRD, on vowels
#   ./run.sh --sex all --experiments "nrd nnge steady telephone"    everything about NRD
set -euo pipefail -o allexport

dialects=auto                          # regions 1 to 8, or all; auto is the thesis's 1 and 2 if they have enough speakers
sex=auto                               # m, f or all; auto is the thesis's men if there are enough
populations="8 20 40"                  # numbers of speakers to tell apart, or all; the headline uses the largest
segmentation=labels                    # where speech, vowels and voicing are: from the labels, or automatic
experiments="gaussians parts"          # besides the headline (any of: gaussians parts nrd nnge steady telephone)
gaussians="8 12 16 24 30 40 60 100"    # sizes in the experiment `gaussians`
part_gaussians="8 12 16 24"            # sizes in the experiment `parts`
sweep_tolerance=1e-2                   # where EM stops in the experiments, nats a frame; the thesis's 1e-4 is slower
mfcc_config=conf/mfcc_voicebox.conf    # the features
nrd_config=                            # phase features to set beside the MFCC; the experiments' default is conf/nrd.conf
telephone_codec=                       # after the band in the experiment `telephone`, which it turns on (any of: gsm alaw ulaw)
gmm_config=conf/gmm.conf               # the speaker models of the headline, `gaussians` and `parts`
ubm_config=conf/gmm-ubm.conf           # the system that verifies, on the same features; empty leaves verification out
download_url=https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/timit.zip  # of the sample
download_checksum=md5:34c047c4749a811287f2c652104d7849  # of the sample

# shellcheck source=/dev/null
. "$(dirname -- "$0")/utils/run_stages.sh"
