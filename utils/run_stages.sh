# shellcheck shell=bash
# The last line of every run.sh sources this. It hands over to the stage runner, twosec.cli.stages.
# shellcheck source=/dev/null

. "$(dirname -- "$0")/path.sh"
. "$(dirname -- "$0")/cmd.sh"
exec python3 -P -m twosec.cli.stages "$0" "$@"
