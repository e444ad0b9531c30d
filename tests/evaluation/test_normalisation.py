import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twosec.evaluation.normalisation import (
    NormalisationSettings,
    impostor_moments,
    moments_of_tests,
    normalise_scores,
)

MODELS, TESTS, COHORT = 3, 4, 12


def normalised(table, kind, top=0):
    """`table` is [cohort + models, cohort + tests]; a cohort model's own test is on the diagonal."""
    cohort_moments = impostor_moments(table[:COHORT, :COHORT], top, same_speaker=np.eye(COHORT, dtype=bool))
    return normalise_scores(
        table[COHORT:, COHORT:],
        impostor_moments(table[COHORT:, :COHORT], top),
        moments_of_tests(table[:COHORT, COHORT:], cohort_moments, NormalisationSettings(kind, top=top)),
        kind,
    )


def random_table(seed):
    return np.random.default_rng(seed).normal(size=(COHORT + MODELS, COHORT + TESTS))


@pytest.mark.parametrize("top", [0, 5, 99])
@pytest.mark.parametrize("kind", ["none", "z", "t", "zt", "s"])
def test_each_kind_follows_its_definition(kind, top):
    table = random_table(0)

    def standard(score, impostors):
        closest = sorted(impostors, reverse=True)[: top or None]
        return (score - statistics.mean(closest)) / statistics.pstdev(closest)

    def z(model, test):
        return standard(
            table[model, test], [table[model, other] for other in range(COHORT) if other != model]
        )

    def t(model, test):
        return standard(table[model, test], table[:COHORT, test].tolist())

    definition = {
        "none": table.item,
        "z": z,
        "t": t,
        "zt": lambda model, test: standard(z(model, test), [z(other, test) for other in range(COHORT)]),
        "s": lambda model, test: (z(model, test) + t(model, test)) / 2,
    }[kind]
    expected = [[definition(COHORT + m, COHORT + n) for n in range(TESTS)] for m in range(MODELS)]
    np.testing.assert_allclose(normalised(table, kind, top), expected)


@given(st.integers(0, 10**6), st.sampled_from([("z", 0), ("zt", 0), ("t", 1)]), st.sampled_from([0, 4]))
def test_a_models_or_tests_own_offset_and_scale_are_removed(seed, case, top):
    (kind, axis), table, rng = case, random_table(seed), np.random.default_rng(seed)
    scales, offsets = np.expand_dims(rng.uniform(0.1, 10, (2, table.shape[axis])), 2 - axis)
    np.testing.assert_allclose(
        normalised(table * scales + offsets, kind, top), normalised(table, kind, top), atol=1e-8
    )


@pytest.mark.parametrize("kind", ["z", "t", "zt", "s"])
def test_a_cohort_of_equal_scores_gives_finite_scores(kind):
    table = np.ones_like(random_table(0))
    table[COHORT:, COHORT:] = 2
    assert np.isfinite(normalised(table, kind)).all()
