# shellcheck shell=bash disable=SC2034,SC2154
# The data directories that stages 3 to 5 enrol and test.
enroll=$data/speech/enroll
tests=()
while read -r test; do tests+=("$data/speech/$test"); done <"$data/test_sets"
