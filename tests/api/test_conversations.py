"""Diarisation on real speech, scored by the reference material's own scorer."""

import re
import subprocess
import sys

import numpy as np
import pytest

import twosec
from twosec.io.audio import audio_files, read_audio


@pytest.fixture(scope="module")
def yardstick(shared):
    def run(*arguments):
        command = [sys.executable, shared / "conversations.py", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    return run


@pytest.fixture(scope="module")
def sets(yardstick, corpora, tmp_path_factory):
    made = tmp_path_factory.mktemp("conversations")
    yardstick("make", corpora / "librispeech/dev-clean", corpora / "noisex92", made)
    return {path.name: path for path in (*made.iterdir(), *(corpora / "conversations").iterdir())}


@pytest.mark.parametrize(
    ("model", "name", "greatest_der"),
    [
        *(("shipped", name, 10) for name in ("calls", "rooms", "telephone")),
        *(("neural", *target) for target in (("calls", 1.4), ("rooms", 1.1), ("telephone", 12), ("ami", 30))),
    ],
    indirect=["model"],
)
def test_the_error_rate(yardstick, sets, model, name, greatest_der, tmp_path):
    results = twosec.diarize(*audio_files(sets[name]), out=tmp_path, model=model)
    print(scored := yardstick("score", sets[name], tmp_path))
    assert float(re.search(r"DER ([\d.]+)", scored)[1]) <= greatest_der
    if name == "calls":
        assert sum(len(result.voices) > 1 for result in results) >= 0.95 * len(results)


@pytest.mark.parametrize("model", ["shipped", "neural"], indirect=True)
def test_one_voice_is_seldom_split(corpora, model):
    files = [*audio_files(corpora / "librispeech/dev-clean")[::6], *audio_files(corpora / "voices")[::12]]
    results = twosec.diarize(*files, model=model)
    assert sum(len(result.voices) == 1 for result in results) >= 0.98 * len(files)


@pytest.mark.parametrize("model", ["shipped", "neural"], indirect=True)
def test_a_looped_announcement_is_one_voice(corpora, model):
    sounds = map(read_audio, audio_files(corpora / "librispeech/dev-clean")[::100])
    loops = [(np.tile(samples[:100_037], 4), rate) for samples, rate in sounds]
    assert {len(result.voices) for result in twosec.diarize(*loops, model=model)} == {1}
