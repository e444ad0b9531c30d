#!/usr/bin/env python3
"""Run jobs on this machine, as many at a time as it has cores. --mem and --time have no effect here.

Example: utils/run.py JOB=1:4 exp/log/count.JOB.log wc -l data/split4/JOB/utt2spk
"""

from twosec.cli.launcher import launcher
from twosec.jobs.local import run_request

launcher(run_request)
