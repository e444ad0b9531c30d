"""The figures of a case: its validation on the reference and, where there is a truth file, its own."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Ints, Labels
from twosec.evaluation.detection import CostSettings
from twosec.evaluation.intervals import speaker_weights
from twosec.evaluation.verification import verification_replicates
from twosec.io.formats.results import Result
from twosec.pipeline.result_rows import Measurement, ResultRows
from twosec.recipes.forensic.comparison import LN_10, Comparison
from twosec.recipes.forensic.reference_population import Trials, ValidatedCalibration
from twosec.settings import Settings, option

SYSTEM = "twosec"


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

    def of_case(
        self, comparison: Comparison, calibrations: list[ValidatedCalibration], truth: Mapping[str, str]
    ) -> list[Result]:
        from sklearn.metrics import adjusted_rand_score

        known, speakers = known_calls(comparison, truth)
        pairs = known_pairs(comparison, truth)
        results = self.accuracy(
            SYSTEM, *leave_one_call_out(comparison.reported[np.ix_(known, known)], speakers)
        )
        results += self.detection(SYSTEM, "pairs", pairs, "cllr eer", calibrated=bool(calibrations))
        if len(known) > 1:
            index = float(adjusted_rand_score(speakers, comparison.clusters[known]))
            results.append(self._plain("headline", "clusters", "adjusted_rand_index", index, len(known)))
        results.append(
            self._plain("headline", "clusters", "count", comparison.clusters.max(), len(comparison.calls))
        )
        for calibration in calibrations[:1]:
            results += self.detection(
                SYSTEM, "reference", bounded_validation(calibration), "cllr", calibrated=True
            )
            for name, bound in zip(("lower", "upper"), calibration.bounds, strict=True):
                count = len(calibration.validation.values)
                results.append(self._plain("detail", "reference", f"{name}_log10_lr", bound / LN_10, count))
        return results

    def _plain(self, experiment: str, test_set: str, metric: str, value: float, trials: int) -> Result:
        return ResultRows(experiment, SYSTEM, test_set, self.source).plain(metric, value, trials)


def known_calls(comparison: Comparison, truth: Mapping[str, str]) -> tuple[Ints, Ints]:
    """The places of the calls that the truth names, and their speakers' numbers."""
    known = np.flatnonzero([call in truth for call in comparison.calls])
    return known, np.unique([truth[comparison.calls[place]] for place in known], return_inverse=True)[1]


def known_pairs(comparison: Comparison, truth: Mapping[str, str]) -> Trials:
    """With the values of pairs.csv, in natural logs."""
    known, speakers = known_calls(comparison, truth)
    first, second = np.triu_indices(len(known), 1)
    return Trials(comparison.reported[known[first], known[second]] * LN_10, speakers[first], speakers[second])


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
