#!/usr/bin/env bash
# Who sang or spoke this vowel? MFCC, NRD and both, on a fifth of a second or less.
#
# --corpus is VocalSet (sung), Hillenbrand's corpus (spoken), or your own folder of SPEAKER/VOWEL.wav files.
# The headline leaves one vowel out. The thesis's 10-fold cross-validation over frames is run beside it,
# and so is its comparison of NRD with glottal features and MFCC.
#
# --target phonation tells breathy, modal and pressed voices apart. Your folder then has a word for the type
# in each path, as in SPEAKER/breathy/a.wav or SPEAKER/a_breathy.wav.
#
# Example: ./run.sh --corpus /path/to/VocalSet
set -euo pipefail -o allexport

target=speaker                                # what to recognise: speaker; or vowel or phonation, with one speaker left out
segmentation=labels                           # labels (where the corpus has them) or automatic
excerpts=9                                    # pieces of 200 ms from each file of VocalSet
mfcc_config=conf/mfcc.conf                    # the cepstra
nrd_config=conf/nrd.conf                      # the phase features
glottal_config=conf/glottal.conf              # the inverse filtering
comparisons="vowel speaker"                   # targets on which the voice source is set beside MFCC (any of: vowel speaker)
frame_length=                                 # ms, for all features; else the confs', else the thesis's 23.22
frame_shift=                                  # ms; else the confs', else 11.61
sample_frequency=                             # Hz, or 0 for the corpus's; else the confs', else 0
classifier_config=conf/classifiers/lda.conf   # the headline's classifier
partner=svm_rbf                               # its scores are fused with the headline's, wherever it is run
classifiers="svm_rbf nnge knn"                # others of conf/classifiers, on a corpus of the thesis's size
sung_classifiers="svm_rbf svm"                # others on all the excerpts of VocalSet
spoken_classifiers=                           # others on all of Hillenbrand's corpus, where they are slow

# shellcheck source=/dev/null
. "$(dirname -- "$0")/utils/run_stages.sh"
