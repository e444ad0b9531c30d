"""Systems and archives that twosec 0.1.0 wrote open whole, and give the scores that it gave."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from programs import run, write_tables
from released.write_system_files import AUDIO, SPEAKERS

from twosec.io.archive import Archive
from twosec.io.audio import read_audio
from twosec.io.formats.model_file import load_arrays
from twosec.io.formats.trials import read_scores
from twosec.system.recogniser import FILE_KIND, FILE_VERSION, System

NAMES = ["plain", "fused", "int8", "compact", "gated"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("systems"), tmp_path_factory.mktemp("old") / "systems")
    for table in folder.rglob("*.scp"):
        table.write_text(table.read_text().replace("ROOT", str(folder)))
    write_tables(
        folder / "speakers",
        **{
            name: text.replace("AUDIO", str(AUDIO)).replace("ROOT", str(folder))
            for name, text in SPEAKERS.items()
        },
    )
    return folder


@pytest.fixture(scope="module")
def sounds(folder):
    return [
        read_audio(AUDIO / "ana.flac"),
        read_audio(folder / "call.flac"),
        read_audio(AUDIO / "rui.flac"),
    ]


def grid(path):
    table, scores = read_scores(path), np.full((3, 3), np.nan)
    assert list(table.models) == list(table.tests) == ["ana", "call", "rui"]
    scores[table.model_of, table.test_of] = table.values
    return scores


@pytest.mark.parametrize("name", NAMES)
def test_a_system_gives_the_same_scores_with_stored_and_with_new_models(folder, sounds, name):
    system = System.load(folder / name / "system.npz")
    stored = np.vstack(list(Archive(folder / name / "models").values()))
    for models in (stored, np.stack([system.enroll([sound]) for sound in sounds])):
        assert system.score(models, sounds) == pytest.approx(grid(folder / name / "scores"), abs=2e-3)


@pytest.mark.parametrize("name", NAMES)
def test_every_array_is_read(folder, name):
    path = folder / name / "system.npz"
    arrays, again = load_arrays(path, FILE_KIND, FILE_VERSION), System.load(path).to_arrays()
    assert arrays.keys() == again.keys()
    assert any(array.dtype == np.int8 for array in arrays.values()) == (name in ("int8", "compact"))


def test_the_score_tool_takes_stored_models(folder, tmp_path):
    old = folder / "gated"
    assert System.load(old / "system.npz").is_from_calls(Archive(old / "models")["call"])
    run(
        "steps/score.py",
        old / "system.npz",
        old / "models",
        folder / "speakers",
        tmp_path / "log",
        tmp_path / "scores",
    )
    assert grid(tmp_path / "scores") == pytest.approx(grid(old / "scores"), abs=2e-3)


def test_stored_features_train_the_same_system(folder, sounds, tmp_path):
    inputs = ("--nj", 1, "--system", folder / "plain.conf", folder / "background", folder / "plain/feats")
    run("steps/train_system.py", *inputs, tmp_path / "system.npz")
    system = System.load(tmp_path / "system.npz")
    scores = system.score(np.stack([system.enroll([sound]) for sound in sounds]), sounds)
    assert scores == pytest.approx(grid(folder / "plain/scores"), abs=1e-2)
