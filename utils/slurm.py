#!/usr/bin/env python3
"""Run jobs as a Slurm array. The site's settings are in conf/slurm.conf, or the file given with --config.

Example: utils/slurm.py --mem 2G --time 1:00:00 JOB=1:40 exp/log/count.JOB.log wc -l data/split40/JOB/utt2spk
"""

from twosec.cli.launcher import launcher
from twosec.jobs.cluster import run_on_cluster
from twosec.jobs.schedulers import Slurm

launcher(lambda request: run_on_cluster(Slurm(), request))
