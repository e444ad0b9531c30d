"""The package as users install it, with no checkout in sight."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from programs import ROOT, result_rows, run

BARE = {"PATH": "/usr/bin:/bin", "TWOSEC_HOME": os.environ["TWOSEC_HOME"]}


@pytest.fixture(scope="module")
def twosec(tmp_path_factory):
    """The command, from a wheel in a new environment that borrows this one's libraries."""
    folder = tmp_path_factory.mktemp("installed") / "my env"
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT], check=True)
    subprocess.run(
        [*pip, "--python", folder, "install", "--no-deps", "--no-compile", *folder.glob("*.whl")], check=True
    )
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/twosec"


def test_a_laid_out_recipe_runs_alone(twosec, tmp_path):
    run(twosec, "recipe", "timit", "my timit", cwd=tmp_path, env=BARE)
    recipe = tmp_path / "my timit"
    assert not [
        path
        for path in recipe.rglob("*")
        if path.is_symlink() or (path.is_file() and str(ROOT) in path.read_text())
    ]
    run(recipe / "local/make_synthetic.py", "--speakers=3", tmp_path / "voices")
    run(
        recipe / "run.sh",
        "--corpus",
        tmp_path / "voices",
        "--experiments=",
        "--mfcc-config",
        "conf/mfcc_kaldi.conf",
        env=BARE,
    )
    assert [row["system"] for row in result_rows(recipe, experiment="headline")] == ["gmm_mfcc_kaldi"] * 2
    assert "is not an empty folder" in run(twosec, "recipe", "timit", recipe, fails=True, env=BARE)


@pytest.mark.parametrize(
    ("name", "stop"), [("vowels", 3), ("forensic", 3), ("librispeech", 1), ("passphrase", 2)]
)
@pytest.mark.usefixtures("slow")
def test_other_laid_out_recipes_find_their_files(twosec, tmp_path, name, stop):
    run(twosec, "recipe", name, tmp_path, env=BARE)
    assert f"Stage {stop}" in run(tmp_path / "run.sh", "--stop-stage", stop, env=BARE)


@pytest.mark.parametrize("name", sorted(path.parent.name for path in ROOT.glob("egs/*/run.sh")))
def test_every_recipe_comes_whole(twosec, tmp_path, name):
    def files(folder, *parts):
        tops = (path for part in parts for path in (folder / part).glob("*") if path.name != "__pycache__")
        return {Path(path.parent.name, path.name) for path in tops}

    run(twosec, "recipe", name, tmp_path, env=BARE)
    assert files(ROOT / "egs" / name, "conf", "local", "stages", "steps") <= files(
        tmp_path, "conf", "local", "stages", "steps"
    )
    assert "--stop-stage" in run(tmp_path / "run.sh", "--help", env=BARE)
    for conf in tmp_path.rglob("*.conf"):
        included = [
            line.split()[0].partition("=")[2]
            for line in conf.read_text().splitlines()
            if line.startswith("--config=")
        ]
        assert all((conf.parent / other).exists() and other != conf.name for other in included), conf
    assert not [path for path in tmp_path.rglob("*.sh") if "../../" in path.read_text()]


def test_setup_finds_its_list_of_background_speakers(twosec, tmp_path):
    (tmp_path / "train-clean-100/103/1240").mkdir(parents=True)
    (tmp_path / "train-clean-100/103/1240/103-1240-0000.flac").touch()
    assert "has 1 of the background speakers" in run(
        twosec, "setup", "--corpus", tmp_path, fails=True, env=BARE
    )
