# shellcheck shell=bash source=/dev/null
. "$(dirname -- "${BASH_SOURCE[0]}")/../../path.sh"
