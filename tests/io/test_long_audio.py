"""Utterances longer than one piece. The rate is low to keep them quick."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from programs import run

from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.io.archive import Archive
from twosec.io.audio import open_audio, read_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import load_excerpts, load_pieces
from twosec.io.data.utterance import Utterance
from twosec.io.datadir_reader import read_data_dir
from twosec.pipeline.long_features import long_features

RATE, SECONDS = 4410, 650.3
SPANS = ((3.0, 40.123), (40.2, 299.0), (299.5, 310.0), (640.0, 650.0))


@pytest.fixture(scope="module")
def utterance(tmp_path_factory):
    """Noise in bursts, which grows louder."""
    times = np.arange(round(SECONDS * RATE)) / RATE
    samples = (
        np.random.default_rng(0).uniform(-1, 1, len(times))
        * (0.1 + times / 1000)
        * (0.01 + (times % 2 < 1))
        / 2
    )
    soundfile.write(path := tmp_path_factory.mktemp("long") / "a.wav", samples, RATE)
    return Utterance("u", "s", str(path))


@pytest.mark.parametrize(
    ("changes", "spans"),
    [
        ({"delta_order": 2, "norm_means": True, "norm_vars": True, "rasta": True}, None),
        ({"sample_frequency": 0, "snip_edges": False}, None),
        ({"delta_order": 1}, SPANS[:3]),
        ({}, SPANS),
    ],
)
def test_features_by_the_piece_are_those_of_the_whole(utterance, changes, spans):
    settings = CepstraSettings(**{"sample_frequency": 4000, "num_mel_bins": 15, "high_freq": 1800} | changes)
    whole = compute_cepstra(*read_audio(utterance.source), settings, spans and np.array(spans))
    with open_audio(utterance.source) as recording:
        blocks = list(long_features(replace(utterance, spans=spans), recording, compute_cepstra, settings))
    assert len(blocks) > 1
    np.testing.assert_allclose(np.vstack(blocks)[3:], whole[3:], atol=0.02)


def test_pieces_hold_every_sample_and_span(utterance):
    loaded = list(load_pieces([replace(utterance, spans=SPANS)], {}))
    assert [piece.id for piece, _ in loaded] == ["u@00000", "u@00217", "u@00434"]
    np.testing.assert_array_equal(
        np.concatenate([audio.samples for _, audio in loaded]), read_audio(utterance.source).samples
    )
    assert sum(np.diff(piece.spans).sum() for piece, _ in loaded) == pytest.approx(np.diff(SPANS).sum())


def test_an_excerpt_is_bounded_and_follows_the_spans(utterance):
    (_, spread), (sparse, audio) = load_excerpts(
        [utterance, replace(utterance, spans=((1.0, 2.0), (645.0, 647.0)))], {}
    )
    assert len(spread.samples) / RATE == pytest.approx(300, abs=10)
    start, end = (round(time * RATE) for time in sparse.spans[1])
    np.testing.assert_array_equal(
        audio.samples[start:end], read_audio(utterance.source, None, 645, 647).samples
    )


def test_the_tools_cover_all_of_it(utterance, tmp_path):
    DataDir([utterance]).write(data := tmp_path / "data")
    run("steps/compute_mfcc.py", "--sample-frequency=4000", "--num-mel-bins=15", data, tmp_path / "feats")
    assert len(Archive(tmp_path / "feats")["u"]) == 65028
    run("steps/segment.py", data, tmp_path / "speech")
    starts = np.array(read_data_dir(tmp_path / "speech").utterances[0].spans)[:, 0]
    assert starts[-1] > 640 and np.median(np.abs((starts + 1) % 2 - 1)) < 0.1
    run("steps/degrade_data.py", "--noise=white", "--snr=20", data, tmp_path / "noisy")
    clean, noisy = (
        read_audio(version.source).samples
        for version in (utterance, *read_data_dir(tmp_path / "noisy").utterances)
    )
    assert 10 * np.log10(clean.var() / (noisy - clean).var()) == pytest.approx(20, abs=0.05)
