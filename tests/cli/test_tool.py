"""What every tool promises, shown on steps/compute_mfcc.py."""

import os
import pty
import resource
import shutil
import termios

import numpy as np
import pytest
from programs import ROOT, noise_data_dir, run, start, write_noise

from twosec.io.archive import Archive

MFCC = "steps/compute_mfcc.py"


@pytest.fixture
def data(tmp_path):
    return noise_data_dir(tmp_path / "data")


def rewrite(table, old, new):
    table.write_text(table.read_text().replace(str(old), str(new)))


def test_the_command_line_wins_and_only_real_changes_redo_the_work(data, tmp_path):
    conf, out = tmp_path / "x.conf", tmp_path / "out"
    conf.write_text("--num-ceps=5\n--delta-order=1\n")
    assert "4 utterances, 192 frames of 14" in run(MFCC, "--num-ceps", 7, f"--config={conf}", data, out)
    conf.write_text("--delta-order=1  # now with a comment\n--num-ceps=7\n")
    assert "up to date" in run(MFCC, "--config", conf, "--nj=3", data, out)

    before, audio = np.array(Archive(out)["s0-0"]), tmp_path / "wav/0.wav"
    dates = audio.stat()
    os.utime(write_noise(audio, seed=99), ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert "up to date" not in run(MFCC, "--config", conf, "--nj=1", data, out)
    assert not np.allclose(Archive(out)["s0-0"], before)
    assert [path.name for path in out.glob("*.npy")] == ["feats.1.npy"]


def test_any_number_of_jobs_and_any_launcher_give_the_same_features(data, tmp_path):
    run(MFCC, "--nj=1", "--dither=1", data, tmp_path / "one")
    run(MFCC, "--nj=9", "--dither=1", data, tmp_path / "forked")
    run(
        MFCC,
        "--nj=2",
        "--dither=1",
        "--cmd",
        f"'{ROOT}/utils/run.py' --mem 1G",
        data,
        tmp_path / "my JOB's $x",
    )
    for other in ("forked", "my JOB's $x"):
        np.testing.assert_equal(dict(Archive(tmp_path / other)), dict(Archive(tmp_path / "one")))


def test_mixed_rates_meet_at_the_lowest_and_bad_audio_is_listed(data, tmp_path):
    write_noise(tmp_path / "wav/1.wav", rate=8000)
    write_noise(tmp_path / "wav/2.wav", seconds=0.01)
    printed = run(MFCC, "--sample-frequency=0", data, tmp_path / "out")
    assert "3 utterances" in printed and "1 left out" in printed
    assert "--sample-frequency=8000\n" in (tmp_path / "out/feats.conf").read_text()
    assert "too short" in Archive(tmp_path / "out").skipped["s0-2"]


def test_a_failed_job_keeps_the_old_output_and_only_it_is_run_again(data, tmp_path):
    out = tmp_path / "out"
    run(MFCC, data, out)
    rewrite(data / "wav.scp", tmp_path / "wav/0.wav", f"echo >>{tmp_path}/calls; cat {tmp_path}/wav/0.wav |")
    rewrite(data / "wav.scp", tmp_path / "wav/3.wav", f"cd {tmp_path}/mounted && cat 3.wav |")
    printed = run(MFCC, "--nj=2", "--num-ceps=5", data, out, fails=True)
    assert f"see {out}/log/feats.2.log" in printed and "s1-3" in printed
    assert Archive(out)["s0-0"].shape[1] == 13
    shutil.copytree(tmp_path / "wav", tmp_path / "mounted")
    run(MFCC, "--nj=2", "--num-ceps=5", data, out)
    assert Archive(out)["s1-3"].shape[1] == 5
    assert (tmp_path / "calls").read_text() == "\n"


def test_a_write_that_fails_leaves_nothing_that_passes_for_finished(data, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    assert "File too large" in run(MFCC, "--nj=1", data, tmp_path / "out", fails=True, preexec_fn=small_disk)
    assert not list((tmp_path / "out").glob("feats*"))
    assert "up to date" not in run(MFCC, "--nj=1", data, tmp_path / "out")


def test_files_that_the_tool_did_not_make_are_left_alone(data, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "feats.scp").write_text("mine")
    assert "this tool didn't make it" in run(MFCC, data, out, fails=True)
    (out / "feats.scp").rename(out / "feats.9.npy")
    run(MFCC, data, out)
    assert (out / "feats.9.npy").read_text() == "mine"


def test_two_at_once_do_the_work_once(data, tmp_path):
    both = [start(MFCC, data, tmp_path / "out") for _ in range(2)]
    assert sorted("up to date" in process.communicate()[0] for process in both) == [False, True]
    assert len(Archive(tmp_path / "out")) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--num-cep=3", "a", "b"], "did you mean --num-ceps?"),
        (["a"], "expected [options] DATA_DIR OUT_DIR"),
        (["--nj=0", "a", "b"], "--nj is at least 1"),
        (["a", "b", "--nj"], "--nj needs a value"),
        (["a", "b"], "a does not exist"),
    ],
)
def test_misuse_is_one_line(tmp_path, arguments, message):
    (line,) = run(MFCC, *arguments, fails=True, cwd=tmp_path).splitlines()
    assert message in line


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(data, tmp_path):
    rewrite(data / "wav.scp", tmp_path / "wav/3.wav", f"sleep 1; cat {tmp_path}/wav/3.wav |")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    run(MFCC, "--nj=2", data, tmp_path / "seen", stderr=terminal)
    os.write(terminal, b"end")
    assert b"%|" in os.read(screen, 10000)
    assert "%|" not in run(MFCC, "--nj=2", data, tmp_path / "unseen")


def test_every_tool_is_executable_and_gives_an_example():
    tools = [
        path for folder in ("steps", "utils", "local", "egs/*/local") for path in ROOT.glob(f"{folder}/*.py")
    ]
    assert [path for path in tools if not os.access(path, os.X_OK)] == []
    assert [path.name for path in tools if "Example" not in path.read_text()] == ["make_env.py"]
    assert "--num-ceps=13 " in run(MFCC, "--help")
