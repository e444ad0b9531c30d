"""One job interface, whichever launcher is behind it."""

import os
import signal
import subprocess
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from programs import run, start

from twosec.errors import UserError
from twosec.io.audio import Audio
from twosec.jobs.messages import read_message, write_message
from twosec.jobs.request import parse_request
from twosec.jobs.schedulers import ALIVE, Slurm
from twosec.jobs.site_conf import submit_command
from twosec.models.gmm.training import GmmSettings, train_gmm

# Each job says which process and which task it is, and then waits.
TASK = "${JOB_ID:+$JOB_ID.}${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_}NTH"
WAITING = f"echo $$ {TASK} >at.NTH; mv at.NTH pid.NTH; exec sleep 300"


@pytest.fixture
def launcher(request):
    if request.param != "run":
        request.getfixturevalue(request.param)
    return f"utils/{request.param}.py"


every_launcher = pytest.mark.parametrize("launcher", ["run", "slurm", "sge"], indirect=True)


def start_waiting_jobs(launcher, folder):
    process = start(
        launcher, "--max-jobs-run=2", "NTH=1:2", "log/x.NTH.log", "bash", "-c", WAITING, cwd=folder
    )
    while len(files := sorted(folder.glob("pid.*"))) < 2:
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.1)
    return process, [
        (psutil.Process(int(file.read_text().split()[0])), file.read_text().split()[1]) for file in files
    ]


def assert_all_end(jobs):
    def running(job):
        with suppress(psutil.NoSuchProcess):
            return job.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while any(running(job) for job, _ in jobs):
        assert time.monotonic() < deadline
        time.sleep(0.1)


@every_launcher
def test_jobs_run_with_their_number_and_words_stay_words(launcher, tmp_path):
    (folder := tmp_path / "a b $c").mkdir()
    command = [
        "echo",
        "JOB $(touch pwned) it's",
        "|",
        "tr",
        "i",
        "I",
        "&&",
        "printenv",
        "OPENBLAS_NUM_THREADS",
    ]
    run(
        launcher,
        "--mem",
        "1G",
        "--mem",
        "100M",
        "--time",
        "0:10:00",
        "JOB=3:4",
        "log/x.JOB.log",
        *command,
        cwd=folder,
    )
    assert sorted(path.name for path in folder.rglob("*")) == ["log", "x.3.log", "x.4.log"]
    lines = (folder / "log/x.4.log").read_text().splitlines()
    assert lines[0].startswith("# echo '4 $(touch") and lines[-1].startswith("# Ended (code 0)")
    assert lines[3:5] == ["4 $(touch pwned) It's", "1"]


@every_launcher
def test_a_failed_job_is_named_with_the_end_of_its_log(launcher, tmp_path):
    command = ["bash", "-c", "echo last words of JOB; exit $((JOB == 2 ? 7 : 0))"]
    printed = run(launcher, "JOB=1:3", "x.JOB.log", *command, cwd=tmp_path, fails=True)
    assert "exit code 7; see x.2.log" in printed and "last words of 2" in printed


@every_launcher
def test_ctrl_c_stops_the_jobs(launcher, tmp_path):
    process, jobs = start_waiting_jobs(launcher, tmp_path)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[0] and process.returncode == 130
    assert_all_end(jobs)


def test_a_killed_local_job_is_a_failure(tmp_path):
    assert "exit code 137" in run(
        "utils/run.py", "x.log", "bash", "-c", "kill -9 $$", cwd=tmp_path, fails=True
    )


@pytest.mark.parametrize("launcher", ["slurm", "sge"], indirect=True)
@pytest.mark.parametrize("fate", ["killed", "killed with its watcher", "cancelled"])
def test_a_task_that_dies_ends_the_array(launcher, tmp_path, fate):
    process, jobs = start_waiting_jobs(launcher, tmp_path)
    victim, task = jobs[0]
    if fate == "cancelled":
        subprocess.run(["scancel" if "slurm" in launcher else "qdel", task], check=True)
    else:
        for doomed in [victim.parent(), victim] if "watcher" in fate else [victim]:
            doomed.kill()
    assert "see log/x.1.log" in process.communicate(timeout=60)[0] and process.returncode == 1
    assert_all_end(jobs)


def test_site_confs_mean_what_they_do_in_kaldi(tmp_path):
    conf = tmp_path / "queue.conf"
    conf.write_text(
        "command qsub -l arch=*64*\r\noption mem=* -l a=$0,b=$0\noption mem=0 # nothing\n"
        "default gpu=0\noption gpu=0 -q cpu\noption num_threads=* -pe smp $0"
    )
    assert (
        " ".join(submit_command(conf, {"mem": "2G", "num-threads": "3"}))
        == "qsub -l arch=*64* -q cpu -l a=2G,b=2G -pe smp 3"
    )
    assert " ".join(submit_command(conf, {"mem": "0"})) == "qsub -l arch=*64* -q cpu"
    with pytest.raises(UserError, match="doesn't say what --gpu 1 means"):
        submit_command(conf, {"gpu": "1"})


def test_a_refusal_by_the_scheduler_is_passed_on(tmp_path):
    (tmp_path / "site.conf").write_text("command bash -c 'echo invalid partition >&2; exit 1'")
    printed = run("utils/slurm.py", "--config", "site.conf", "x.log", "true", cwd=tmp_path, fails=True)
    assert "refused the jobs: invalid partition" in printed and "site.conf" in printed


@given(
    st.lists(
        st.sampled_from(["--mem", "-q", "-pe", "JOB=1:3", "JOB=3:1", "JOB=0", "x.JOB.log", "--a=b"])
        | st.text(max_size=4)
    )
)
def test_fuzzed_requests_have_a_log_for_each_job_or_are_refused(words):
    with suppress(UserError):
        request = parse_request(words)
        assert len({request.log(number) for number in request.numbers}) == len(request.numbers) > 0


def test_messages_carry_what_jobs_need(tmp_path):
    value = {
        ("a", 1): [GmmSettings(3), train_gmm, tmp_path, None, range(2), float("inf")],
        2: Audio(np.ones(2), 8),
    }
    write_message(tmp_path / "message", value)
    np.testing.assert_equal(found := read_message(tmp_path / "message"), value)
    assert found[2].rate == 8
    with pytest.raises(TypeError, match="can't be sent"):
        write_message(tmp_path / "message", os.system)


def test_an_array_on_another_cluster_is_watched_and_cancelled_there(tmp_path, monkeypatch):
    """The stand-ins answer as Slurm's programs do, and know the job only when its cluster is named."""
    programs = {
        "sbatch": "echo '77;east.2'",
        "squeue": """[[ $* == *--clusters=east.2*--jobs=77 ]] || { echo 'Invalid job id' >&2; exit 1; }
            printf 'CLUSTER: east.2\\n1 PENDING\\n'""",
        "scancel": f'echo "$@" >{tmp_path}/cancelled',
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "site.conf").write_text("command sbatch")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    array = Slurm().submit(parse_request(["x.log", "true"]), tmp_path / "site.conf", tmp_path / "script")
    assert Slurm().states(array) == {1: ALIVE}
    Slurm().cancel(array)
    assert (tmp_path / "cancelled").read_text() == "--clusters=east.2 77\n"
