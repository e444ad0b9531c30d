# shellcheck shell=bash
. local/folds.sh

export per_utterance=false # a model is made of all of a phrase's takes
in_each_fold . local/chain/4_train.sh
