# shellcheck shell=bash
. local/folds.sh

in_each_fold . local/chain/3_extract_features.sh
