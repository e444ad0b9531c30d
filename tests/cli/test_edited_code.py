"""An output depends on the source files that made it, shown on a copy of the checkout."""

import re
import shutil

import pytest
from programs import ENVIRONMENT, ROOT, noise_data_dir, run

from twosec.corpora.synthetic_chapters import write_chapters

LAUNCHED = f"--cmd='{ROOT}/utils/run.py' --mem 1G"

TOOL = '''\
#!/usr/bin/env python3
"""Add up terms."""
from dataclasses import dataclass
from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputFile
from twosec.jobs.pool import Jobs


@dataclass
class Term:
    value: int


def work(part: Term, folder: str) -> Term:
    from terms.scale import scale  # only ever in a job

    with Path(folder, "calls").open("a") as calls:
        calls.write(str(part.value))
    if part.value == 2 and Path(folder, "fail").exists():
        raise OSError("the disk is away")
    return Term(scale(part.value))


@tool
def main(out: OutputFile, jobs: Jobs) -> str:
    terms = jobs.map(work, [Term(1), Term(2)], "add", folder=str(out.folder))
    assert all(type(term) is Term for term in terms)
    out.path.write_text(str(total := sum(term.value for term in terms)))
    return f"total {total}"
'''


def set_scale(tool, factor, more=""):
    (tool.parent / "terms/scale.py").write_text(f"def scale(value):\n    return {factor} * value\n{more}")


@pytest.fixture
def local_tool(tmp_path):
    (tmp_path / "my local/terms").mkdir(parents=True)
    (tool := tmp_path / "my local/add.py").write_text(TOOL)
    tool.chmod(0o755)
    set_scale(tool, 1)
    return tool


@pytest.mark.parametrize("jobs", [["--nj=1"], ["--nj=2"], ["--nj=2", LAUNCHED]])
def test_local_code_runs_as_jobs_and_what_only_they_import_counts(local_tool, tmp_path, jobs):
    assert run(local_tool, *jobs, out := tmp_path / "total").endswith("total 3\n")
    assert "up to date" in run(local_tool, *jobs, out)
    assert run("utils/list_current.py", out) == f"{out}\0"
    set_scale(local_tool, 10)
    assert run("utils/list_current.py", out) == ""
    assert run(local_tool, *jobs, out).endswith("total 30\n")


def test_local_code_on_slurm(slurm, local_tool, tmp_path):
    cmd = f"--cmd={ROOT}/utils/slurm.py --mem 500M"
    assert run(local_tool, "--nj=2", cmd, tmp_path / "total").endswith("total 3\n")


@pytest.mark.parametrize(("factor", "total", "calls"), [(1, 3, "122"), (10, 30, "1122")])
def test_finished_jobs_are_resumed_only_under_the_same_code(local_tool, tmp_path, factor, total, calls):
    (tmp_path / "fail").touch()
    run(local_tool, "--nj=2", tmp_path / "total", fails=True)
    (tmp_path / "fail").unlink()
    set_scale(local_tool, factor)
    assert run(local_tool, "--nj=2", tmp_path / "total").endswith(f"total {total}\n")
    assert "".join(sorted((tmp_path / "calls").read_text())) == calls


def test_an_edit_during_the_run_is_not_taken_for_the_code_that_ran(local_tool, tmp_path):
    set_scale(local_tool, 1, "open(__file__, 'w').write('def scale(value): return 10 * value')")
    assert run(local_tool, "--nj=1", tmp_path / "total").endswith("total 3\n")
    assert run(local_tool, "--nj=1", tmp_path / "total").endswith("total 30\n")


@pytest.fixture
def checkout(tmp_path):
    """A copy, the function that runs its programs, and the one that edits its files."""
    ignored = shutil.ignore_patterns("shipped_model", "model", "exp")
    for name in ("src", "conf", "steps", "utils", "local", "egs/librispeech"):
        shutil.copytree(ROOT / name, tmp_path / "copy" / name, symlinks=True, ignore=ignored)
    (tmp_path / "copy/path.sh").touch()

    def run_copy(program, *arguments, **options):
        environment = ENVIRONMENT | {"PYTHONPATH": str(tmp_path / "copy/src")}
        return run(tmp_path / "copy" / program, *arguments, env=environment, **options)

    def edit(name):
        with (tmp_path / "copy" / name).open("a") as file:
            file.write("\nEDITED = True\n")

    return run_copy, edit


def test_features_depend_on_their_own_code_wherever_the_checkout_lies(checkout, tmp_path):
    run_copy, edit = checkout
    command = "steps/compute_mfcc.py", noise_data_dir(tmp_path / "data"), tmp_path / "feats"
    run(*command)
    edit("src/twosec/models/gmm/training.py")
    assert "up to date" in run_copy(*command)
    for name in ("src/twosec/features/spectral/cepstra.py", "steps/compute_mfcc.py"):
        edit(name)
        assert "up to date" not in run_copy(*command)


@pytest.mark.usefixtures("slow")
def test_a_recipe_redoes_just_what_an_edit_reaches(checkout, tmp_path):
    run_copy, edit = checkout
    (tmp_path / "corpus").mkdir()
    write_chapters(tmp_path / "corpus", 6, 3, seed=0)
    shutil.rmtree(tmp_path / "corpus/protocol/test_cross")
    (conf := tmp_path / "small.conf").write_text(
        f"--config={ROOT}/conf/systems/gmm-ubm.conf\n--model.ubm.num-gauss=4\n--calibration.speakers=0\n"
    )
    options = [
        "--corpus",
        tmp_path / "corpus",
        "--systems",
        conf,
        "--plots=false",
        "--nj=1",
        "--work",
        tmp_path / "work",
    ]

    def redone():
        lines = run_copy("egs/librispeech/run.sh", *options).splitlines()
        tools = (re.match(r"\w+/(\w+)\.py: ", line) for line in lines if "up to date" not in line)
        return {tool[1] for tool in tools if tool} - {"configure_systems"}

    features = {"segment", "compute_system_feats", "compute_trial_feats"}
    assert redone() >= features
    assert redone() == set()
    edit("src/twosec/report/systems.py")
    edit("egs/librispeech/local/prepare_data.py")
    assert redone() == {"prepare_data", "report"}
    edit("src/twosec/models/backends/gmm_ubm.py")
    edit("src/twosec/models/gmm/training.py")
    refusal = run_copy("egs/librispeech/run.sh", *options, "--stage=5", fails=True)
    assert "was edited. Start from --stage 4" in refusal
    assert {"train_backend", "enroll", "score"} <= (tools := redone()) and not tools & features
