"""From cross-validation scores to results: fusion, accuracy, F-measure and paired gains over a baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Floats, Labels
from twosec.errors import UserError
from twosec.evaluation.classification import Confusion, f_measure_replicates
from twosec.evaluation.cross_validation import fuse_scores
from twosec.evaluation.intervals import ratio, speaker_weights
from twosec.io.formats.results import SHORT_TESTS, Result
from twosec.pipeline.cross_validation import THESIS_PROTOCOL, FoldScores, is_short_test
from twosec.pipeline.result_rows import Measurement, ResultRows
from twosec.settings import Settings, option

EVERYONE = "all"
GAIN = "gain"
FUSED = " fused"


@dataclass(frozen=True)
class ClassifierReportSettings(Settings):
    test_set: str = option("all", "what the results call these utterances")
    source: str = option("", "what the results call the corpus")
    headline: tuple[str, ...] = option(
        (), "systems whose figures with the first classifier, and no recording split, are the headline"
    )
    baselines: tuple[str, ...] = option(
        (), "systems to measure gains from, each with its best classifier; a/b is the better of a and b"
    )
    committee: tuple[str, ...] = option(
        (), "classifiers whose scores are fused, as a new first classifier, if all of them are given"
    )
    by_sex: bool = option(False, "also test women among women and men among men")
    seed: int = option(0, "of the speakers drawn for the intervals")


@dataclass(frozen=True)
class Outcome:
    """What one classifier decided from one system's features."""

    protocol: str
    classifier: str
    system: str
    sex: str
    truth: Labels
    decided: Labels
    speakers: Labels

    @property
    def confusion(self) -> Confusion:
        return Confusion.of(self.truth, self.decided)

    def accuracy(self, seed: int) -> Measurement:
        return Measurement.mean(self.truth == self.decided, self.speakers, seed)

    def f_measure(self, seed: int) -> Measurement:
        names, speakers = np.unique(self.speakers, return_inverse=True)
        weights = speaker_weights(len(names), seed)
        replicates = f_measure_replicates(self.truth, self.decided, speakers, weights)
        return Measurement(replicates, len(self.truth), len(names))

    def rows(self, experiment: str, settings: ClassifierReportSettings) -> ResultRows:
        parameters = {"classifier": self.classifier, "sex": self.sex}
        return ResultRows(experiment, self.system, settings.test_set, settings.source, parameters)


def read_outcomes(folders: Sequence[Path], settings: ClassifierReportSettings) -> list[Outcome]:
    """A folder names its classifier. Where a+b stands beside a and b, their scores are also fused."""
    classifiers = {folder.name: _read_protocols(folder) for folder in folders}
    if len(settings.committee) > 1 and classifiers.keys() >= set(settings.committee):
        members = [classifiers[name] for name in settings.committee]
        committee = {
            protocol: _average([member.get(protocol) for member in members]) for protocol in members[0]
        }
        classifiers = {"+".join(settings.committee): committee} | classifiers
    outcomes = []
    for classifier, protocols in classifiers.items():
        for protocol, folds in protocols.items():
            scores = dict(zip(folds.systems.tolist(), folds.scores, strict=True))
            for system in list(scores):
                if len(parts := system.split("+")) > 1 and scores.keys() >= set(parts):
                    scores[system + FUSED] = fuse_scores([scores[part] for part in parts])
            outcomes += [
                Outcome(protocol, classifier, system, sex, *decisions)
                for system, system_scores in scores.items()
                for sex, decisions in _decide(folds, system_scores, settings.by_sex).items()
            ]
    return outcomes


def _read_protocols(folder: Path) -> dict[str, FoldScores]:
    if not (paths := sorted(folder.glob("*.npz"))):
        raise UserError(f"{folder} has no cross-validation scores; make them with steps/cross_validate.py")
    return {path.stem: FoldScores.load(path) for path in paths}


def _average(members: Sequence[FoldScores | None]) -> FoldScores:
    first, *_ = present = [member for member in members if member]
    alike = (
        np.array_equal(member.systems, first.systems) and np.array_equal(member.truth, first.truth)
        for member in present
    )
    if len(present) < len(members) or not all(alike):
        raise UserError("the classifiers of --committee must be run on the same systems, folds and data")
    by_system = zip(*(member.scores for member in present), strict=True)
    return replace(first, scores=np.stack([fuse_scores(scores) for scores in by_system]))


def _decide(folds: FoldScores, scores: Floats, by_sex: bool) -> dict[str, tuple[Labels, Labels, Labels]]:
    """Truth, decisions and speakers: of everyone, and of each sex among the classes of that sex."""
    groups = {EVERYONE: np.ones(len(scores), bool)}
    groups |= {sex: folds.sexes == sex for sex in "fm" if by_sex and sex in folds.sexes}
    classes, decisions = np.unique(folds.truth), {}
    for sex, rows in groups.items():
        among = np.isin(classes, folds.truth[rows])
        decided = classes[among][scores[np.ix_(rows, among)].argmax(axis=1)]
        decisions[sex] = folds.truth[rows], decided, folds.speakers[rows]
    return decisions


def headline_outcomes(
    outcomes: Sequence[Outcome], settings: ClassifierReportSettings, short: bool = False
) -> list[Outcome]:
    """Decisions on whole utterances, or with `short` on pieces of them."""
    return [
        outcome
        for outcome in outcomes
        if outcome.classifier == outcomes[0].classifier
        and outcome.protocol != THESIS_PROTOCOL
        and is_short_test(outcome.protocol) == short
        and outcome.sex == EVERYONE
        and outcome.system.removesuffix(FUSED) in settings.headline
    ]


def classifier_results(outcomes: Sequence[Outcome], settings: ClassifierReportSettings) -> list[Result]:
    results = [
        outcome.rows("headline", settings).row("accuracy", outcome.accuracy(settings.seed))
        for outcome in headline_outcomes(outcomes, settings)
    ]
    for outcome in headline_outcomes(outcomes, settings, short=True):
        frames = outcome.protocol.split("_")[-2]
        rows = replace(outcome.rows(SHORT_TESTS, settings), test_set=f"{settings.test_set}_{frames}_frame")
        results.append(rows.row("accuracy", outcome.accuracy(settings.seed)))
    for outcome in outcomes:
        rows = outcome.rows(outcome.protocol, settings)
        results.append(rows.row("accuracy", outcome.accuracy(settings.seed)))
        results.append(rows.row("f_measure", outcome.f_measure(settings.seed)))
    for group in settings.baselines:
        results += _gains(outcomes, group.split("/"), settings)
    return results


def _gains(
    outcomes: Sequence[Outcome], baselines: Sequence[str], settings: ClassifierReportSettings
) -> Iterator[Result]:
    """The first classifier's systems that add one archive to the first baseline, against the best of them."""
    if not any(outcome.system in baselines for outcome in outcomes):
        raise UserError(f"--baselines names {'/'.join(baselines)}, which is not among the systems")
    base = set(baselines[0].split("+"))
    for outcome in outcomes:
        parts = set(outcome.system.removesuffix(FUSED).split("+"))
        adds = parts > base and len(parts) == len(base) + 1
        if not adds or outcome.classifier != outcomes[0].classifier:
            continue
        # Only the very same decisions can be paired.
        candidates = [
            candidate
            for candidate in outcomes
            if candidate.system in baselines
            and (candidate.protocol, candidate.sex) == (outcome.protocol, outcome.sex)
            and np.array_equal(candidate.truth, outcome.truth)
        ]
        best = max(candidates, key=lambda candidate: candidate.confusion.accuracy())
        accuracy, baseline = outcome.accuracy(settings.seed), best.accuracy(settings.seed)
        rows = outcome.rows(GAIN, settings).with_parameters(
            protocol=outcome.protocol, baseline=f"{best.system}, {best.classifier}"
        )
        yield (gain := rows.difference("accuracy", accuracy, baseline))
        if baseline.replicates[0] < 1:
            reduction = ratio((accuracy - baseline).replicates, 1 - baseline.replicates)
            rows = rows.with_parameters(p_value=gain.parameters["p_value"])
            yield rows.row("error_reduction", replace(accuracy, replicates=reduction))
