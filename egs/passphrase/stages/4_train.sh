# shellcheck shell=bash
. local/folds.sh

in_each_fold . local/chain/4_train.sh
