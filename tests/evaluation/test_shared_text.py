import numpy as np
import pytest

from twosec.evaluation.shared_text import (
    DILUTION,
    SIMILARITY_RANGE,
    TextSpace,
    text_slope,
    without_shared_text,
)
from twosec.features.spectral.text_signature import SIGNATURE_SIZE, text_signature
from twosec.io.audio import read_audio


def test_one_sentence_read_by_two_people_is_alike_and_two_read_by_one_are_not(corpora):
    speakers = sorted((corpora / "timit-sample").glob("dr*"))
    first, second, others = (
        np.array([text_signature(*read_audio(path)) for speaker in speakers for path in speaker.glob(name)])
        for name in ("sa1.wav", "sa2.wav", "s[ix]*.wav")
    )
    space = TextSpace.fit(others)
    same_sentence = space.similarity(first, first)[np.triu_indices(len(first), 1)]
    assert np.median(same_sentence) > 0.25 and np.mean(same_sentence > SIMILARITY_RANGE[0]) > 0.8
    assert np.median(np.diag(space.similarity(first, second))) < 0.1


@pytest.mark.parametrize("seconds", [0.1, 0.3, 2])
def test_a_signature_is_finite_and_ignores_the_gain(seconds):
    samples = np.random.default_rng(0).standard_normal(int(16000 * seconds), np.float32) / 20
    signature = text_signature(samples, 16000)
    assert signature.shape == (SIGNATURE_SIZE,) and np.isfinite(signature).all()
    assert text_signature(samples / 9, 16000) == pytest.approx(signature, abs=0.01)


def test_the_slope_is_taken_within_conditions_and_is_never_negative():
    rng = np.random.default_rng(0)
    conditions = np.repeat([0, 1], 2000)
    similarities, weights = rng.normal(0, 0.1, 4000) + 0.3 * conditions, np.ones(4000)
    scores = 2 * similarities + 5 * conditions + rng.normal(0, 0.1, 4000)
    assert text_slope(scores, similarities, conditions, weights) == pytest.approx(2 * DILUTION, rel=0.03)
    assert text_slope(-scores, similarities, conditions, weights) == 0


def test_only_a_likeness_past_chance_lowers_a_score_and_only_so_far():
    lowered = without_shared_text(np.zeros(5), np.array([-0.3, 0.1, 0.25, 0.5, 1]), slope=10)
    assert lowered == pytest.approx([0, 0, -1.3, -2, -2])
