"""What a launcher runs for each of a tool's jobs: `python -m twosec.cli.job FOLDER`."""

import sys
from pathlib import Path

from twosec.jobs.task import run_saved_task

if __name__ == "__main__":
    sys.exit(run_saved_task(Path(sys.argv[1])))
