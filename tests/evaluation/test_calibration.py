import numpy as np
import pytest

from twosec.errors import UserError
from twosec.evaluation.calibration import fit_calibration
from twosec.evaluation.detection import cllr

IS_TARGET = np.arange(40_000) % 5 == 0


def true_llrs(separation, seed):
    """Gaussian scores are their own log-likelihood ratios when the variance is twice the mean."""
    return np.random.default_rng(seed).normal((IS_TARGET - 0.5) * separation**2, separation)


@pytest.mark.parametrize("p_target", [0.5, 0.05])
def test_fusion_recovers_the_sum_of_independent_ratios(p_target):
    first, second = true_llrs(2.0, 0), true_llrs(1.5, 1)
    scores = [first / 100 + 7, second * 3]
    fusion = fit_calibration(scores, IS_TARGET, p_target=p_target)
    np.testing.assert_allclose(fusion.weights[1:, 0], [100, 1 / 3], rtol=0.05)
    assert np.abs(fusion.apply(scores) - first - second).mean() < 0.1


def test_qualities_undo_a_shift_and_a_stretch():
    llrs = true_llrs(2.0, 2)
    quality = np.random.default_rng(3).integers(0, 2, len(llrs)).astype(float)
    scores = llrs / (1 + 2 * quality) + quality
    shifted = fit_calibration([scores], IS_TARGET, [quality])
    stretched = fit_calibration([scores], IS_TARGET, [quality], scale_by_quality=True)
    assert shifted.weights[1, 1] == 0
    np.testing.assert_allclose(stretched.weights, [[0, -3], [1, 2]], atol=0.15)
    assert cllr(stretched.apply([scores], [quality]), IS_TARGET) < cllr(llrs, IS_TARGET) + 1e-3
    with pytest.raises(UserError, match="1 systems and 1 qualities"):
        stretched.apply([scores])


def test_separable_constant_and_repeated_inputs_stay_finite():
    is_target = np.eye(6, dtype=bool)
    scores = [np.eye(6), np.eye(6), np.full((6, 6), 0.1)]
    per_test = [np.arange(6.0)]
    llrs = fit_calibration(scores, is_target, per_test).apply(scores, per_test)
    assert np.array_equal(llrs > 0, is_target)
    assert np.abs(llrs).max() < 15
