#!/usr/bin/env python3
"""Compute a system's features of enrolment and test speech, for steps/enroll.py and steps/score.py.

They go to OUT_DIR/enroll, and to a subfolder named after each test directory.

Example: steps/compute_trial_feats.py --system conf/systems/best.conf --enroll data/enroll \\
           data/test_same data/test_cross exp/best/trial_feats
"""

import functools
from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.data_sets import read_by_name
from twosec.pipeline.features import Destination
from twosec.pipeline.system_features import write_trial_features
from twosec.system.expert_conf import TrialFeatureSettings


@tool
def main(
    test_dirs: list[Path],
    out_dir: OutputDir,
    jobs: Jobs,
    *,
    system: Annotated[TrialFeatureSettings, "the system's conf, such as conf/systems/best.conf"],
    seed: Annotated[int, "fixes every random choice"] = 0,
    sample_frequency: Annotated[int, "Hz; 0 takes the conf's"] = 0,
    enroll: Annotated[Path | None, "the data directory of the speakers to enrol"] = None,
    gate: Annotated[Path | None, "for a system with experts, gate.npz in its background's features"] = None,
) -> str:
    read = functools.cache(read_data_dir)  # in a list of pairs, one directory is on both sides
    settings, enrolment = system.for_run(seed, sample_frequency), read(enroll) if enroll else None
    tests = read_by_name(test_dirs, read)
    return write_trial_features(settings, gate, enrolment, tests, Destination.of(out_dir), jobs).summary(
        out_dir
    )
