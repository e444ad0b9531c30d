"""Every figure that scored trials give, as rows of results."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from twosec.arrays import Bools
from twosec.errors import UserError, suggestion
from twosec.evaluation.classification import Confusion
from twosec.evaluation.det_curve import DetCurve
from twosec.evaluation.detection import CostSettings, check_trials
from twosec.evaluation.identification import closed_set_replicates, open_set_replicates
from twosec.evaluation.intervals import RESAMPLES, speaker_weights
from twosec.evaluation.verification import kaldi_eer_replicates, verification_replicates
from twosec.io.data.id_facts import IdFacts
from twosec.io.formats.results import SUMMARY_EXPERIMENTS, Result
from twosec.pipeline.result_rows import Measurement, ResultRows
from twosec.pipeline.scored_trials import ScoredTrials
from twosec.pipeline.trial_speakers import link_speakers
from twosec.settings import option

HEADLINE_METRICS = ("accuracy", "eer")

# Past this many, speakers are resampled in groups: as valid, and the memory stays bounded.
MAX_GROUPS = 2000


@dataclass(frozen=True)
class EvaluationSettings(CostSettings):
    eer: str = option(
        "hull", "read from the ROC's convex hull, or as Kaldi's compute-eer does", choices=("hull", "kaldi")
    )
    top_k: tuple[int, ...] = option((5,), "ranks for top-k accuracy", minimum=2)
    open_set_p_fa: float = option(
        0.01, "share of strangers let in, for the open-set accuracy", minimum=0, maximum=0.999
    )
    length_edges: tuple[float, ...] = option(
        (1.5, 3.0, 6.0, 12.0, 30.0), "seconds at which tests are parted by length", minimum=0
    )
    baseline: str = option("", "the system that the others are compared with; by default the first")
    verify_only: tuple[str, ...] = option((), "systems that get no identification figures")
    identify: bool = option(True, "give identification figures, where every test meets every model")
    headline: tuple[str, ...] = option(HEADLINE_METRICS, "the metrics that a report puts first")
    experiment: str = option("headline", "of the rows of those metrics", choices=SUMMARY_EXPERIMENTS)
    resamples: int = option(
        RESAMPLES, "draws of speakers for the intervals; 0 for none", minimum=0, maximum=20_000
    )
    seed: int = option(0, "of those draws")


@dataclass(frozen=True)
class _Subset:
    """The trials between some models and some tests. Identification always meets all the models."""

    experiment: str
    models: Bools
    tests: Bools
    parameters: Mapping[str, str] = field(default_factory=dict)


class Evaluation:
    def __init__(self, scored: ScoredTrials, facts: IdFacts, settings: EvaluationSettings) -> None:
        self.scored, self.facts, self.settings = scored, facts, settings
        self.baseline = settings.baseline or next(iter(scored.scores))
        if self.baseline not in scored.scores:
            raise UserError(
                f"--baseline={self.baseline} is not among the systems"
                + suggestion(self.baseline, scored.scores)
            )
        check_trials(scored.scores[self.baseline], scored.trials.values)
        identifying = [
            system for system in scored.scores if settings.identify and system not in settings.verify_only
        ]
        self.rankings = {system: ranking for system in identifying if (ranking := scored.ranking(system))}
        self.confusions = {system: self._confusion(system) for system in self.rankings}
        self._model_speakers, self._test_speakers = (
            speakers % MAX_GROUPS for speakers in link_speakers(scored.trials, facts.speakers)
        )
        count = 1 + int(max(self._model_speakers.max(), self._test_speakers.max()))
        self._weights = speaker_weights(count, settings.seed, settings.resamples)

    def results(self, test_set: str, source: str) -> list[Result]:
        results = []
        for subset in self._subsets():
            figures = {system: self._figures(system, subset) for system in self.scored.scores}
            for system, measurements in figures.items():
                for metric, measurement in measurements.items():
                    overall = self.settings.experiment if metric in self.settings.headline else "detail"
                    rows = ResultRows(
                        subset.experiment or overall, system, test_set, source, subset.parameters
                    )
                    results.append(rows.row(metric, measurement))
                if not subset.experiment and system != self.baseline:
                    rows = ResultRows("paired", system, test_set, source, {"baseline": self.baseline})
                    results += [
                        rows.difference(metric, measurement, figures[self.baseline][metric])
                        for metric, measurement in measurements.items()
                        if metric in figures[self.baseline]
                    ]
        return results

    def det_curve(self, system: str) -> DetCurve:
        trials = self.scored.trials
        speakers = self._model_speakers[trials.model_of], self._test_speakers[trials.test_of]
        return DetCurve.of(self.scored.scores[system], trials.values, *speakers, self._weights)

    def _confusion(self, system: str) -> Confusion:
        """Among the speakers of the models, for the tests of those who are enrolled."""
        ranking = self.rankings[system].subset(self.rankings[system].enrolled)
        names = np.array([self.facts.speaker(model) for model in self.scored.trials.models])
        return Confusion.of(names[ranking.target_model], names[ranking.top_model])

    def _subsets(self) -> Iterator[_Subset]:
        models, tests = self.scored.trials.models, self.scored.trials.tests
        all_models = np.ones(len(models), dtype=bool)
        yield _Subset("", all_models, np.ones(len(tests), dtype=bool))

        model_sexes, test_sexes = (np.array([self.facts.sex(key) for key in ids]) for ids in (models, tests))
        for sex in "fm":
            if sex in test_sexes:
                yield _Subset("by_sex", model_sexes == sex, test_sexes == sex, {"sex": sex})

        seconds = np.array([self.facts.seconds.get(test, np.nan) for test in tests])
        for low, high in itertools.pairwise(sorted({0, *self.settings.length_edges, np.inf})):
            within = (low <= seconds) & (seconds < high)
            if within.any() and not within.all():
                length = f"{low:g} to {high:g} s" if high < np.inf else f"{low:g} s or more"
                yield _Subset("by_length", all_models, within, {"length": length})

    def _figures(self, system: str, subset: _Subset) -> dict[str, Measurement]:
        return self._identification(system, subset) | self._verification(system, subset)

    def _identification(self, system: str, subset: _Subset) -> dict[str, Measurement]:
        if system not in self.rankings:
            return {}
        ranking = self.rankings[system].subset(subset.tests)
        if not ranking.enrolled.any():
            return {}
        speakers = self._test_speakers[subset.tests]
        top = [k for k in self.settings.top_k if k < len(subset.models)]
        figures = closed_set_replicates(ranking, speakers, self._weights, top)
        figures |= open_set_replicates(ranking, speakers, self._weights, self.settings.open_set_p_fa)
        sizes = int(ranking.enrolled.sum()), len(np.unique(speakers[ranking.enrolled]))
        return {metric: Measurement(replicates, *sizes) for metric, replicates in figures.items()}

    def _verification(self, system: str, subset: _Subset) -> dict[str, Measurement]:
        trials = self.scored.trials
        rows = subset.models[trials.model_of] & subset.tests[trials.test_of]
        is_target = trials.values[rows]
        if is_target.all() or not is_target.any():
            return {}
        models, tests = self._model_speakers[trials.model_of[rows]], self._test_speakers[trials.test_of[rows]]
        scores = self.scored.scores[system][rows]
        figures = verification_replicates(scores, is_target, models, tests, self._weights, self.settings)
        if self.settings.eer == "kaldi":
            figures["eer"] = kaldi_eer_replicates(scores, is_target, models, tests, self._weights)
        sizes = len(is_target), len(np.unique(tests[is_target]))
        return {metric: Measurement(replicates, *sizes) for metric, replicates in figures.items()}
