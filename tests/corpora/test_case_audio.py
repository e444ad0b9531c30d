import numpy as np
import pytest
import soundfile

from twosec.errors import UnusableAudio, UserError
from twosec.io.formats.label_files import Segmentations
from twosec.io.formats.turns import TurnSettings
from twosec.recipes.forensic.sides import find_sides

RATE = 8000
EARLY, LATE = ((0.0, 1.0),), ((1.0, 2.0),)


def sides(folder, channels, **files):
    """`channels` has a letter each: e speaks early, l speaks late, and 0 is silent."""
    noise, is_early = np.random.default_rng(0).uniform(-0.3, 0.3, 2 * RATE), np.arange(2 * RATE) < RATE
    gains = {"e": np.where(is_early, 1, 0.01), "l": np.where(is_early, 0.01, 1), "0": 0}
    soundfile.write(folder / "tap.1.wav", np.column_stack([noise * gains[one] for one in channels]), RATE)
    for name, text in files.items():
        (folder / (f"tap.1.{name}" if name.islower() else f"{name}.rttm")).write_text(text)
    segmentations = Segmentations(TurnSettings())
    segmentations.add(sorted(folder.iterdir()))
    return [(one.name, one.channel, one.spans) for one in find_sides(folder / "tap.1.wav", segmentations)]


def rttm(*turns):
    return "".join("SPEAKER {} {} {} 1 <NA> <NA> {} <NA> <NA>\n".format(*turn) for turn in turns)


@pytest.mark.parametrize(
    ("channels", "files", "expected"),
    [
        ("e", {}, [("tap.1", 0, None)]),
        ("ee", {}, [("tap.1", 0, None)]),
        ("0l", {}, [("tap.1", 1, None)]),
        ("el", {}, [("tap.1-A", 0, None), ("tap.1-B", 1, None)]),
        ("e", {"txt": "0\t1\tspeech"}, [("tap.1", 0, EARLY)]),
        ("el", {"txt": "0\t1\tspeech"}, [("tap.1-A", 0, EARLY), ("tap.1-B", 1, EARLY)]),
        ("e", {"txt": "0\t1\tAna\n1\t2\tRui"}, [("tap.1-Ana", 0, EARLY), ("tap.1-Rui", 0, LATE)]),
        ("le", {"txt": "0\t1\tAna\n1\t2\tRui"}, [("tap.1-B", 1, EARLY), ("tap.1-A", 0, LATE)]),
        ("el", {"rttm": rttm(("renamed", 2, 0, "x"))}, [("tap.1", 1, EARLY)]),
        ("le", {"rttm": rttm(("tap.1", 1, 0, "x"))}, [("tap.1", 1, EARLY)]),
        ("e", {"All": rttm(("other", 1, 0, "x"), ("TAP.1.wav", 1, 1, "x"))}, [("tap.1", 0, LATE)]),
    ],
)
def test_the_voices_of_a_file(tmp_path, channels, files, expected):
    assert sides(tmp_path, channels, **files) == expected


@pytest.mark.parametrize(
    ("channels", "files", "error", "message"),
    [
        ("00", {}, UnusableAudio, "digital silence"),
        ("e", {"txt": "0\t1\tsilence"}, UnusableAudio, "marks no speech"),
        ("e", {"txt": "0\t1500\tx"}, UserError, "past the end"),
        ("e", {"txt": "0\t1\tx", "rttm": rttm(("tap.1", 1, 0, "x"))}, UserError, "several segmentations"),
    ],
)
def test_faults_are_named(tmp_path, channels, files, error, message):
    with pytest.raises(error, match=message):
        sides(tmp_path, channels, **files)


def test_a_lone_speaker_on_channel_1_is_not_taken_from_their_echo(tmp_path):
    voice, other = np.random.default_rng(0).uniform(-0.3, 0.3, (2, 4 * RATE))
    voice[2 * RATE :], other[: 2 * RATE] = 0, 0
    (tmp_path / "tap.rttm").write_text(rttm(("tap", 1, 0, "x")))
    segmentations = Segmentations(TurnSettings())
    segmentations.add([tmp_path / "tap.rttm"])
    for side_a in (0.1 * np.roll(voice, 2000), 0.1 * np.roll(voice, 2000) + other):
        soundfile.write(tmp_path / "tap.wav", np.column_stack([side_a, voice]), RATE)
        assert [side.channel for side in find_sides(tmp_path / "tap.wav", segmentations)] == [1]
    soundfile.write(tmp_path / "tap.wav", np.column_stack([other[::-1], voice]), RATE)
    with pytest.raises(UserError, match="doesn't settle which channel"):
        find_sides(tmp_path / "tap.wav", segmentations)
