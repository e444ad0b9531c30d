import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from programs import run, write_tables
from sounds import RATE, noise, said, tune, write

from twosec import Clip
from twosec.api.screened import screen_single_speaker
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.turns import merged
from twosec.io.tables import SKIPPED, read_values
from twosec.pipeline.screening import read_quality
from twosec.system.screening import STRETCH_SECONDS, split_into_stretches


def seconds(spans):
    return sum(end - start for start, end in spans)


@given(st.lists(st.floats(0.01, 30), min_size=2, max_size=20))
def test_stretches_are_equal_shares_that_cover_the_spans_once(steps):
    spans = np.cumsum(steps[: len(steps) // 2 * 2]).reshape(-1, 2)
    stretches = split_into_stretches(tuple(map(tuple, spans)))
    lengths = [*map(seconds, stretches)]
    assert lengths == pytest.approx([seconds(spans) / len(stretches)] * len(stretches), abs=1e-3)
    assert lengths[0] < 1.5 * STRETCH_SECONDS + 1e-6
    np.testing.assert_allclose(merged(span for stretch in stretches for span in stretch), spans, atol=1e-3)


def data_dir(folder, sounds, **tables):
    wav_scp = "".join(f"{key} {write(folder / f'{key}.wav', sound)}\n" for key, sound in sounds.items())
    utt2spk = "".join(f"{key} {key}\n" for key in sounds)
    return write_tables(folder / "data", **{"wav_scp": wav_scp, "utt2spk": utt2spk} | tables)


def test_the_tool_and_the_command_refuse_the_same_recordings_in_the_same_words(tmp_path):
    sounds = {
        "brief": (said(0)[0][4000:18400], RATE),
        "hiss": noise(),
        "slow": (said(0)[0], 6000),
        "speech": said(0),
        "tune": tune(9),
        "word": (said(0)[0][4000:10000], RATE),
    }
    data = data_dir(tmp_path, sounds)
    run("steps/screen.py", "--nj", 1, data, tmp_path / "out")
    problems = {key: screen_single_speaker(Clip(sound)).recording.problem for key, sound in sounds.items()}
    assert (
        [*read_quality(tmp_path / "out")]
        == [key for key in sounds if not problems[key]]
        == ["brief", "speech"]
    )
    for key, reason in read_values(tmp_path / "out" / SKIPPED).items():
        assert reason.split(":")[0] == problems[key].split(":")[0]
    (tmp_path / "ids").write_text("speech\nhiss\n")
    printed = run(
        "steps/screen.py", "--nj", 1, "--required", tmp_path / "ids", data, tmp_path / "b", fails=True
    )
    assert "hiss is required, and can't be used: it is noise" in printed


def test_music_and_pauses_are_dropped_from_a_segment_unless_they_are_marked(tmp_path):
    speech = said(0, 0, 8)[0][: 8 * RATE]
    call = np.concatenate([noise(5)[0], speech, tune(12)[0], speech, np.zeros(10 * RATE)]), RATE
    tables = {"segments": "found call 5 43\nmarked call 5 43\n", "spans": "marked 8 20\n"}
    data = data_dir(tmp_path, {"call": call}, utt2spk="found a\nmarked a\n", **tables)
    run("steps/screen.py", "--nj", 1, data, tmp_path / "out")
    found, marked = read_data_dir(tmp_path / "out").utterances
    np.testing.assert_allclose(found.spans, [(0, 8), (20, 28)], atol=1)
    assert marked.spans == ((8, 20),)
