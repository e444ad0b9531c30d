"""A store and a model folder that twosec 0.1.0 wrote open whole, and give the answers that it gave."""

import json
import shutil
from pathlib import Path

import pytest

import twosec
from twosec.cli.commands import run_command
from twosec.cli.main import build_parser

FILES = Path(__file__).with_name("command")
ANSWERS = json.loads((FILES / "answers.json").read_text())


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "command"))


def approximately(answer):
    if isinstance(answer, dict):
        return {name: approximately(value) for name, value in answer.items()}
    if isinstance(answer, list):
        return [*map(approximately, answer)]
    return pytest.approx(answer, abs=1e-3) if isinstance(answer, float) else answer


def released_fields(answer, released):
    """Answers may gain fields."""
    if isinstance(released, dict):
        return {name: released_fields(answer[name], value) for name, value in released.items()}
    if isinstance(released, list):
        return [released_fields(*pair) for pair in zip(answer, released, strict=True)]
    return answer


def ratios(store):
    answers = twosec.Store(store).identify("audio", top=None)
    return [{candidate.name: candidate.log10_lr for candidate in answer.ranking} for answer in answers]


@pytest.mark.parametrize("question", ANSWERS)
def test_the_answers_are_the_same(question, capsys):
    # The default of link has changed since.
    threshold = [f"--threshold={ANSWERS[question]['threshold']}"] if question.startswith("link") else []
    run_command(build_parser().parse_args([*question.split(), *threshold, "--json"]))
    answer, released = json.loads(capsys.readouterr().out), dict(ANSWERS[question])
    model = answer.pop("model")
    assert released.pop("model", {}).items() <= model.items()
    assert "strangers who share a line" in model["caveat"]
    assert released_fields(answer, released) == approximately(released)
    assert Path("voices.twosec").read_bytes() == (FILES / "voices.twosec").read_bytes()


def test_the_stored_speech_is_whole():
    twosec.Store("voices.twosec").migrate("new.twosec", "model")
    assert twosec.Store("new.twosec").speakers() == twosec.Store("voices.twosec").speakers()
    # The speech is kept in 16 bits, and the voiceprints were made before that.
    assert ratios("new.twosec") == [pytest.approx(scores, abs=0.05) for scores in ratios("voices.twosec")]


def test_an_enrolled_recording_is_known_again_and_a_new_one_is_added():
    store = twosec.Store("voices.twosec", "model")
    assert store.enroll("Ana", "audio/ana.flac").speaker.recordings == 1
    assert store.enroll("Rui", "audio/rui.flac").speaker.recordings == 2
    assert store.verify("Rui", "audio/rui.flac").decision == "match"
