"""Recipes on a cluster, and under kills and rivals, end with the results of a plain run."""

import os
import signal
import time

import numpy as np
import pytest
from programs import result_rows, run, start

from twosec.recipes.timit.synthetic import write_timit


@pytest.fixture(scope="module")
def timit(tmp_path_factory):
    """A small run's command, and its scores."""
    folder = tmp_path_factory.mktemp("plain")
    write_timit(folder / "voices", speakers=3, seed=1)
    command = ["egs/timit/run.sh", "--corpus", folder / "voices", "--experiments=", "--nj=2", "--work"]
    run(*command, folder / "work")
    return command, outcome(folder / "work")


def outcome(work):
    scores = {str(path.relative_to(work)): path.read_text() for path in work.glob("exp/*/scores/[!.]*")}
    assert scores
    return result_rows(work), scores


@pytest.mark.usefixtures("slow")
def test_kills_lose_nothing(timit, tmp_path):
    command, expected = timit
    # Each kill comes a moment after a tool or stage has printed its line.
    for lines, delay in zip((2, 9, 11, 13, 15), np.random.default_rng(0).uniform(0, 0.4, 5), strict=True):
        with start(*command, tmp_path, start_new_session=True) as process:
            for _ in range(lines):
                process.stdout.readline()
            time.sleep(delay)
            os.killpg(process.pid, signal.SIGKILL)
    assert "(up to date)" in run(*command, tmp_path)
    assert outcome(tmp_path) == expected


@pytest.mark.usefixtures("slow")
def test_a_second_run_in_the_same_folder_waits(timit, tmp_path):
    command, expected = timit
    printed = "".join(process.communicate()[0] for process in [start(*command, tmp_path) for _ in range(2)])
    assert "waiting for another run" in printed and "everything is up to date" in printed
    assert outcome(tmp_path) == expected


def test_timit_on_slurm(slurm, timit, tmp_path):
    command, expected = timit
    run(*command, tmp_path, "--cmd", "utils/slurm.py --mem 500M")
    assert "twosec.cli.job" in (tmp_path / "exp/gmm_mfcc_voicebox/headline/log/train.2.log").read_text()
    assert outcome(tmp_path) == expected


def test_librispeech_on_slurm(slurm, tmp_path):
    command = ["egs/librispeech/run.sh", "--systems=ivector", "--plots=false", "--nj=3", "--work"]
    run(*command, tmp_path / "here")
    run(*command, tmp_path / "cluster", "--cmd", "utils/slurm.py --mem 1G")
    assert outcome(tmp_path / "cluster") == outcome(tmp_path / "here")
