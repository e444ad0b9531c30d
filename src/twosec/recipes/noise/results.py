"""One system's error rates by noise and test length, and how they change with the noise's alpha."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.evaluation.det_curve import DetCurve
from twosec.evaluation.detection import CostSettings, bayes_errors
from twosec.evaluation.intervals import speaker_weights
from twosec.evaluation.verification import error_rate_replicates, verification_replicates
from twosec.features.augment.degradation import DegradationSettings
from twosec.io.conf import load_settings
from twosec.io.data.id_facts import IdFacts
from twosec.io.formats.results import Result
from twosec.pipeline.degradation import SETTINGS_FILE
from twosec.pipeline.result_rows import Measurement, ResultRows
from twosec.pipeline.scored_trials import load_scored_trials
from twosec.pipeline.trial_speakers import link_speakers
from twosec.recipes.noise.data import headline_length

TABLE, SWEEP, PAIRED = "noise", "alpha_sweep", "paired"

# With these costs, Bayes's threshold is a log-likelihood ratio of 0: the speaker's model beats the UBM.
EVEN_ODDS = CostSettings(p_target=0.5)


@dataclass(frozen=True)
class Condition:
    """A test set's trials; the arrays are [trials]."""

    name: str
    degradation: DegradationSettings
    scores: Floats
    is_target: Bools
    seconds: Floats
    model_speakers: Ints
    test_speakers: Ints

    @classmethod
    def read(cls, folder: Path, score_file: Path, facts: IdFacts) -> "Condition":
        conf = folder / SETTINGS_FILE
        scored = load_scored_trials(folder, [score_file], facts, skip_unscored=True)
        trials, (scores,) = scored.trials, scored.scores.values()
        models, tests = link_speakers(trials, facts.speakers)
        return cls(
            folder.name,
            load_settings(DegradationSettings, conf) if conf.exists() else DegradationSettings(),
            scores,
            trials.values,
            np.array([facts.seconds[test] for test in trials.tests])[trials.test_of],
            models[trials.model_of],
            tests[trials.test_of],
        )

    @property
    def is_sweep(self) -> bool:
        return "stable" in self.degradation.noise

    @property
    def labels(self) -> dict[str, str]:
        """Its columns in the results. A set in recorded noise is called test_NOISE_SNR."""
        if not (settings := self.degradation).noise:
            return {"noise": "clean"}
        if self.is_sweep:
            return {
                "snr": f"{settings.snr[0]:g}",
                "level": settings.noise_level,
                "alpha": f"{settings.alpha[0]:g}",
            }
        return {"noise": self.name.removeprefix("test_").rpartition("_")[0], "snr": f"{settings.snr[0]:g}"}

    def by_length(self) -> dict[float, "Condition"]:
        """Longest first."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return {
            length: replace(self, **{name: array[self.seconds == length] for name, array in arrays.items()})
            for length in np.unique(self.seconds)[::-1].tolist()
        }


class NoiseEvaluation:
    def __init__(
        self, scored: Mapping[Path, Path], facts: IdFacts, system: str, source: str, seed: int
    ) -> None:
        """`scored` gives the score file of each test directory."""
        self.conditions = [Condition.read(folder, scores, facts) for folder, scores in scored.items()]
        self.system, self.source = system, source
        self._speakers = len(set(facts.speakers.values()))
        self._weights = speaker_weights(self._speakers, seed)

    def results(self) -> list[Result]:
        return [*self._table(), *self._sweep()]

    def paired_with(self, baseline: "NoiseEvaluation") -> Iterator[Result]:
        """Its EER less the baseline's, in each noise that both were tested in, speaker by speaker."""
        of_baseline = {condition.name: condition.by_length() for condition in baseline.conditions}
        for condition in self.conditions:
            if not condition.is_sweep and condition.name in of_baseline:
                length = headline_length(list(parts := condition.by_length()))
                eers = (
                    self._figures(by_length[length])["eer"]
                    for by_length in (parts, of_baseline[condition.name])
                )
                row = self._rows(PAIRED, parts[length]).difference("eer", *eers)
                yield replace(row, parameters={**row.parameters, "baseline": baseline.system})

    def det_curve(self, part: Condition) -> DetCurve:
        return DetCurve.of(
            part.scores, part.is_target, part.model_speakers, part.test_speakers, self._weights
        )

    def _table(self) -> Iterator[Result]:
        for whole in (condition for condition in self.conditions if not condition.is_sweep):
            parts = whole.by_length()
            for length, part in parts.items():
                for metric, measurement in self._figures(part).items():
                    yield (row := self._rows(TABLE, part).row(metric, measurement))
                    if metric == "eer" and length in (max(parts), headline_length(list(parts))):
                        yield replace(row, experiment="headline", test_set=f"{part.name}_{length:g}s")

    def _sweep(self) -> Iterator[Result]:
        """Each alpha is also set against the first one at the same kind of level, speaker by speaker."""
        first: dict[str, Measurement] = {}
        for part in (condition for condition in self.conditions if condition.is_sweep):
            rows, eer = self._rows(SWEEP, part), self._figures(part)["eer"]
            yield rows.row("eer", eer)
            if (baseline := first.setdefault(part.degradation.noise_level, eer)) is not eer:
                yield rows.difference("eer", eer, baseline)

    def _figures(self, part: Condition) -> dict[str, Measurement]:
        trials = part.is_target, part.model_speakers, part.test_speakers, self._weights
        rejections, acceptances = error_rate_replicates(
            bayes_errors(part.scores, part.is_target, EVEN_ODDS), *trials
        )
        figures = {
            "eer": verification_replicates(part.scores, *trials, EVEN_ODDS)["eer"],
            "false_acceptance": acceptances,
            "false_rejection": rejections,
            "half_total_error": (acceptances + rejections) / 2,
        }
        return {
            metric: Measurement(replicates, len(part.scores), self._speakers)
            for metric, replicates in figures.items()
        }

    def _rows(self, experiment: str, part: Condition) -> ResultRows:
        parameters = {**part.labels, "seconds": f"{part.seconds[0]:g}"}
        return ResultRows(experiment, self.system, part.name, self.source, parameters)
