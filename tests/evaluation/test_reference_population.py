import numpy as np
import pytest

from twosec.evaluation.detection import cllr, min_cllr
from twosec.evaluation.ratio_bounds import STEP, supported_bounds
from twosec.models.subspace.vector_scoring import unit_length
from twosec.recipes.forensic.reference_population import ReferencePopulation
from twosec.recipes.forensic.scoring import TREATMENTS, Scorer, Vectors

DIM = 60


def draw(speakers, calls, seed, voice=1.0):
    """Calls differ most along the first five axes."""
    rng, numbers = np.random.default_rng(seed), np.repeat(np.arange(speakers), calls)
    spread = np.where(np.arange(DIM) < 5, 5, 1.3)
    vectors = voice * rng.normal(size=(speakers, DIM))[numbers] + spread * rng.normal(
        size=(len(numbers), DIM)
    )
    return unit_length(vectors + 0.5), numbers


def stand_ins(vectors, speakers, system="supervector"):
    return Vectors({system: vectors}, np.arange(len(vectors)), speakers)


def reference_of(*drawn):
    return ReferencePopulation([stand_ins(*drawn)])


def pairs(scores, speakers):
    above = np.triu_indices(len(speakers), 1)
    return scores[above], (speakers[:, None] == speakers)[above]


def test_scores_are_wccn_then_s_norm():
    (reference, speakers), (case, callers) = draw(8, 3, 0), draw(3, 2, 1)
    deviations = reference - reference.reshape(8, 3, DIM).mean(axis=1)[speakers]
    scatter = deviations.T @ deviations + TREATMENTS["supervector"].half_weight_scatter * np.eye(DIM)
    whitener = np.linalg.cholesky(np.linalg.inv(scatter))
    cohort, calls = (
        unit_length((vectors - reference.mean(axis=0)) @ whitener) for vectors in (reference, case)
    )
    z = (calls @ calls.T - (calls @ cohort.T).mean(axis=1)) / (calls @ cohort.T).std(axis=1)
    scorer, calls = Scorer([stand_ins(reference, speakers)]), stand_ins(case, callers)
    np.testing.assert_allclose(scorer.score_pairs(calls), (z + z.T) / 2, atol=1e-9)
    np.testing.assert_allclose(scorer.score(calls[callers == 0], calls), (z + z.T)[:2] / 2, atol=1e-9)


def test_a_recording_in_pieces_scores_as_its_pieces_do_on_average():
    scorer, (case, callers) = Scorer([stand_ins(*draw(8, 3, 0), "network")]), draw(2, 3, 1)
    pieces, whole = stand_ins(case, callers, "network"), Vectors({"network": case}, callers, callers)
    assert scorer.score_pairs(whole)[0, 1] == pytest.approx(scorer.score_pairs(pieces)[:3, 3:].mean())


def test_two_conditions_are_calibrated_against_each_other_and_no_recording_meets_itself():
    rng = np.random.default_rng(2)

    def as_calls(vectors):
        return unit_length(vectors + 0.3 * np.eye(DIM)[7] + rng.normal(0, 0.04, vectors.shape))

    (reference, speakers), (case, callers) = draw(30, 3, 0), draw(300, 2, 1)
    population = ReferencePopulation(
        [stand_ins(reference, speakers), stand_ins(as_calls(reference), speakers)]
    )
    calibration = population.calibrate()
    assert (len(calibration.validation.values), calibration.validation.is_target.sum()) == (90 * 89, 90 * 2)
    sides = stand_ins(case[::2], callers[::2]), stand_ins(as_calls(case[1::2]), callers[1::2])
    llrs, is_target = calibration.unbounded(population.scorer.score(*sides)).ravel(), np.eye(300).ravel() > 0
    assert cllr(llrs, is_target) < min_cllr(llrs, is_target) + 0.05


def test_validation_foretells_new_speakers_and_their_ratios_are_calibrated():
    population, (case, speakers) = reference_of(*draw(30, 3, 0)), draw(60, 4, 1)
    calibration = population.calibrate()
    llrs, is_target = pairs(
        calibration.unbounded(population.scorer.score_pairs(stand_ins(case, speakers))), speakers
    )
    assert cllr(llrs, is_target) < min_cllr(llrs, is_target) + 0.04
    assert cllr(llrs, is_target) < min_cllr(*pairs(case @ case.T, speakers)) - 0.1
    assert cllr(calibration.validation.values, calibration.validation.is_target) == pytest.approx(
        cllr(llrs, is_target), abs=0.1
    )
    assert calibration.is_useful and len(calibration.validation.values) == 90 * 89 / 2
    assert np.ptp(calibration.bounded(llrs)) < np.ptp(llrs)


def test_speakers_who_do_not_differ_give_no_ratios():
    """Without leaving speakers out, the adaptation would make them look distinct."""
    assert not reference_of(*draw(10, 4, 0, voice=0)).calibrate().is_useful


def test_several_calls_of_a_candidate_say_more_than_one():
    population = reference_of(*draw(10, 4, 2))
    single, three = (population.calibrate(count).validation for count in (1, 3))
    assert (len(three.values), three.is_target.sum()) == (400, 40)
    assert cllr(three.values, three.is_target) < cllr(single.values, single.is_target) - 0.05


@pytest.mark.parametrize(
    ("calls", "most"), [([], 0), ([5] * 9, 0), ([5] * 9 + [1] * 9, 0), ([3] * 10 + [9], 2)]
)
def test_what_a_population_can_calibrate_for(calls, most):
    assert reference_of(*draw(len(calls), np.array(calls, int), 0)).max_recordings == most


@pytest.mark.parametrize(("targets", "nontargets"), [(10, 100), (200, 30), (1000, 50000)])
def test_bounds_of_a_faultless_system_follow_the_counts(targets, nontargets):
    is_target = np.arange(targets + nontargets) < targets
    lower, upper = supported_bounds(np.where(is_target, 50.0, -50.0), is_target)
    assert upper == pytest.approx(np.log((nontargets + 1) * targets / (targets + 1)), abs=STEP)
    assert lower == pytest.approx(-np.log((targets + 1) * nontargets / (nontargets + 1)), abs=STEP)


def test_boastful_or_useless_ratios_get_narrower_bounds():
    rng, is_target = np.random.default_rng(0), np.arange(20000) < 10000
    honest = rng.normal(np.where(is_target, 4.5, -4.5), 3)
    assert supported_bounds(4 * honest, is_target)[1] < supported_bounds(honest, is_target)[1] - 1
    assert supported_bounds(-honest, is_target) == (0, 0)
