#!/usr/bin/env bash
# Run the tests, making the Python environment first if need be. Arguments go to pytest.
set -euo pipefail
cd "$(dirname -- "$0")/.."
# shellcheck source=/dev/null
. ./path.sh
OMP_NUM_THREADS=1 exec python3 -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal ${1+"$@"}
