# shellcheck shell=bash
. local/folds.sh

in_each_fold . local/chain/2_segment.sh
