# shellcheck shell=bash
# `in_each_fold COMMAND ...` runs it with $data and $exp set to each fold's. A fold is an ordinary protocol.
in_each_fold() {
  local fold all_data=$data all_exp=$exp
  while read -r -u 5 fold; do
    local data=$all_data/$fold exp=$all_exp/$fold
    "$@"
  done 5<"$all_data/folds"
}
