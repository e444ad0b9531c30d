# shellcheck shell=bash
# The last line of every run.sh sources this. It hands over to the stage runner, twosec.cli.stages.
# shellcheck source=/dev/null

. "$(dirname -- "$0")/path.sh"
. "$(dirname -- "$0")/cmd.sh"

# For stage scripts: `chosen WORD "$list"` is true if the list, with spaces or commas, has the word.
chosen() { [[ " ${2//,/ } " == *" $1 "* ]]; }
export -f chosen

exec python3 -P -m twosec.cli.stages "$0" ${1+"$@"}
