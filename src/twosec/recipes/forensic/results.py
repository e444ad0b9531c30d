"""The figures of a case: its validation on the reference and, where there is a truth file, its own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Ints, Labels
from twosec.evaluation.detection import CostSettings
from twosec.evaluation.intervals import speaker_weights
from twosec.evaluation.verification import verification_replicates
from twosec.io.formats.results import Result
from twosec.pipeline.result_rows import Measurement, ResultRows
from twosec.recipes.forensic.comparison import Comparison
from twosec.recipes.forensic.evidence import Evidence
from twosec.recipes.forensic.reference_population import Trials, ValidatedCalibration
from twosec.recipes.forensic.validation import LN_10, Validation
from twosec.settings import Settings, option

SYSTEM = "twosec"

Used = tuple[int, int]
"""A calibration: its pairing, and the number of a candidate's recordings that it is for."""


@dataclass(frozen=True)
class CaseResults(Settings):
    source: str = option("", "what results call the case")
    seed: int = option(0, "fixes the resampling")

    def accuracy(self, system: str, right: Bools, speakers: Labels) -> list[Result]:
        if not len(right):
            return []
        rows = ResultRows("headline", system, "calls", self.source)
        return [rows.row("accuracy", Measurement.mean(right, speakers, self.seed))]

    def detection(
        self, system: str, test_set: str, trials: Trials, headline: str, calibrated: bool
    ) -> list[Result]:
        """EER and minimum Cllr, and Cllr itself for ratios. Nothing unless there are trials of both kinds."""
        if trials.is_target.all() or not trials.is_target.any():
            return []
        count = 1 + max(trials.test_speakers.max(), trials.model_speakers.max())
        weights = speaker_weights(count, self.seed)
        replicates = verification_replicates(
            trials.values,
            trials.is_target,
            trials.model_speakers,
            trials.test_speakers,
            weights,
            CostSettings(),
        )
        return [
            ResultRows(
                "headline" if metric in headline.split() else "detail", system, test_set, self.source
            ).row(metric, Measurement(replicates[metric], len(trials.values), count))
            for metric in ["cllr"] * calibrated + ["min_cllr", "eer"]
        ]

    def of_calls(self, comparison: Comparison, truth: Mapping[str, str]) -> list[Result]:
        """A pair that gets no ratio, where others do, counts as a ratio of 1."""
        from sklearn.metrics import adjusted_rand_score

        known, speakers = known_calls(comparison, truth)
        values = np.nan_to_num(comparison.reported[np.ix_(known, known)])
        results = self.accuracy(SYSTEM, *leave_one_call_out(values, speakers))
        pairs = known_pairs(comparison, truth)
        results += self.detection(SYSTEM, "pairs", pairs, "cllr eer", calibrated=comparison.has_ratios)
        if len(known) > 1:
            index = float(adjusted_rand_score(speakers, comparison.clusters[known]))
            results.append(self._plain("headline", "clusters", "adjusted_rand_index", index, len(known)))
        count = self._plain("headline", "clusters", "count", comparison.clusters.max(), len(comparison.calls))
        return [*results, count]

    def of_validations(self, validations: Sequence[Validation], used: Collection[Used]) -> list[Result]:
        results = []
        for (pairing, count), test_set in validation_sets(used).items():
            calibration = validations[pairing].calibrations[count]
            trials = bounded_validation(calibration)
            results += self.detection(SYSTEM, test_set, trials, "cllr", calibrated=True)
            for name, bound in zip(("lower", "upper"), calibration.bounds, strict=True):
                results.append(
                    self._plain("detail", test_set, f"{name}_log10_lr", bound / LN_10, len(trials.values))
                )
        return results

    def _plain(self, experiment: str, test_set: str, metric: str, value: float, trials: int) -> Result:
        return ResultRows(experiment, SYSTEM, test_set, self.source).plain(metric, value, trials)


def used_calibrations(evidence: Sequence[Evidence], comparison: Comparison | None) -> list[Used]:
    used = {(row.pairing, row.calibration) for row in evidence if row.calibration}
    return sorted(used | {(0, 1)} if comparison and comparison.has_ratios else used)


def validation_sets(used: Collection[Used]) -> dict[Used, str]:
    """Their names in results.csv: `reference`, `reference_2`, and so on."""
    return {key: f"reference_{number}" if number > 1 else "reference" for number, key in enumerate(used, 1)}


def known_calls(comparison: Comparison, truth: Mapping[str, str]) -> tuple[Ints, Ints]:
    """The places of the calls that the truth names, and their speakers' numbers."""
    known = np.flatnonzero([call in truth for call in comparison.calls])
    return known, np.unique([truth[comparison.calls[place]] for place in known], return_inverse=True)[1]


def known_pairs(comparison: Comparison, truth: Mapping[str, str]) -> Trials:
    """With the values of pairs.csv, in natural logs."""
    known, speakers = known_calls(comparison, truth)
    first, second = np.triu_indices(len(known), 1)
    return Trials(
        np.nan_to_num(comparison.reported[known[first], known[second]]) * LN_10,
        speakers[first],
        speakers[second],
    )


def bounded_validation(calibration: ValidatedCalibration) -> Trials:
    return calibration.validation._replace(values=calibration.bounded(calibration.validation.values))


def leave_one_call_out(values: Floats, speakers: Ints) -> tuple[Bools, Ints]:
    """For each call whose speaker has another: whether that speaker's other calls have the best mean value.

    A tie is an error. The calls' speakers come second.
    """
    members = (speakers[:, None] == np.unique(speakers)).astype(float)
    others = 1 - np.eye(len(speakers))
    counts = others @ members
    means = (values * others) @ members / np.maximum(counts, 1)
    target_means = means[np.arange(len(speakers)), speakers]
    right = np.count_nonzero(means >= target_means[:, None] - 1e-9, axis=1) == 1
    tested = counts[np.arange(len(speakers)), speakers] > 0
    return right[tested], speakers[tested]
