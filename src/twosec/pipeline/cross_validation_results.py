"""From held-out scores to results: score fusion, accuracy, F-measure, and paired gains over a baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Floats, Labels
from twosec.errors import UserError
from twosec.evaluation.classification import Confusion
from twosec.evaluation.cross_validation import fuse_scores
from twosec.evaluation.intervals import Estimate, p_value, ratio, resampled_mean, speaker_weights
from twosec.io.formats.results import Result
from twosec.pipeline.cross_validation import THESIS_PROTOCOL, HeldOut
from twosec.settings import Settings, option

EVERYONE = "all"
GAIN = "gain"
FUSED = " fused"


@dataclass(frozen=True)
class HeldOutReportSettings(Settings):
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

    def accuracies(self, seed: int) -> tuple[Floats, int]:
        """Replicates of the accuracy over draws of speakers, and how many speakers there are."""
        names, numbers = np.unique(self.speakers, return_inverse=True)
        weights = speaker_weights(len(names), seed)
        return resampled_mean(self.truth == self.decided, numbers, weights), len(names)


def read_outcomes(folders: Sequence[Path], settings: HeldOutReportSettings) -> list[Outcome]:
    """A folder names its classifier. Where a+b stands beside a and b, their scores are also fused."""
    classifiers = {folder.name: _read_protocols(folder) for folder in folders}
    if len(settings.committee) > 1 and classifiers.keys() >= set(settings.committee):
        members = [classifiers[name] for name in settings.committee]
        committee = {protocol: _average([one.get(protocol) for one in members]) for protocol in members[0]}
        classifiers = {"+".join(settings.committee): committee} | classifiers
    outcomes = []
    for classifier, protocols in classifiers.items():
        for protocol, held in protocols.items():
            scores = dict(zip(held.systems.tolist(), held.scores, strict=True))
            for system in list(scores):
                if len(parts := system.split("+")) > 1 and scores.keys() >= set(parts):
                    scores[system + FUSED] = fuse_scores([scores[part] for part in parts])
            outcomes += [
                Outcome(protocol, classifier, system, sex, *decisions)
                for system, own in scores.items()
                for sex, decisions in _decide(held, own, settings.by_sex).items()
            ]
    return outcomes


def _read_protocols(folder: Path) -> dict[str, HeldOut]:
    if not (paths := sorted(folder.glob("*.npz"))):
        raise UserError(f"{folder} has no held-out scores; make them with steps/cross_validate.py")
    return {path.stem: HeldOut.load(path) for path in paths}


def _average(members: Sequence[HeldOut | None]) -> HeldOut:
    first, *_ = present = [one for one in members if one]
    alike = (
        np.array_equal(one.systems, first.systems) and np.array_equal(one.truth, first.truth)
        for one in present
    )
    if len(present) < len(members) or not all(alike):
        raise UserError("the classifiers of --committee must be run on the same systems, folds and data")
    by_system = zip(*(one.scores for one in present), strict=True)
    return replace(first, scores=np.stack([fuse_scores(scores) for scores in by_system]))


def _decide(held: HeldOut, scores: Floats, by_sex: bool) -> dict[str, tuple[Labels, Labels, Labels]]:
    """Truth, decisions and speakers: of everyone, and of each sex among the classes of that sex."""
    groups = {EVERYONE: np.ones(len(scores), bool)}
    groups |= {sex: held.sexes == sex for sex in "fm" if by_sex and sex in held.sexes}
    classes, decisions = np.unique(held.truth), {}
    for sex, rows in groups.items():
        among = np.isin(classes, held.truth[rows])
        decided = classes[among][scores[np.ix_(rows, among)].argmax(axis=1)]
        decisions[sex] = held.truth[rows], decided, held.speakers[rows]
    return decisions


def headline_outcomes(outcomes: Sequence[Outcome], settings: HeldOutReportSettings) -> list[Outcome]:
    return [
        one
        for one in outcomes
        if one.classifier == outcomes[0].classifier
        and one.protocol != THESIS_PROTOCOL
        and one.sex == EVERYONE
        and one.system.removesuffix(FUSED) in settings.headline
    ]


def held_out_results(outcomes: Sequence[Outcome], settings: HeldOutReportSettings) -> list[Result]:
    rows = [
        replace(_accuracy(one, settings.seed), experiment="headline")
        for one in headline_outcomes(outcomes, settings)
    ]
    for one in outcomes:
        accuracy = _accuracy(one, settings.seed)
        f_measure = one.confusion.f_measure()
        rows += [accuracy, replace(accuracy, metric="f_measure", value=f_measure, low=np.nan, high=np.nan)]
    for group in settings.baselines:
        rows += _gains(outcomes, group.split("/"), settings.seed)
    return [replace(row, test_set=settings.test_set, source=settings.source) for row in rows]


def _accuracy(one: Outcome, seed: int) -> Result:
    estimate = Estimate.of(*one.accuracies(seed)).percent()
    about = {"classifier": one.classifier, "sex": one.sex}
    return Result(one.protocol, one.system, "", "accuracy", *estimate, len(one.truth), parameters=about)


def _gains(outcomes: Sequence[Outcome], baselines: Sequence[str], seed: int) -> Iterator[Result]:
    """The first classifier's systems that add one archive to the first baseline, against the best of them."""
    if not any(one.system in baselines for one in outcomes):
        raise UserError(f"--baselines names {'/'.join(baselines)}, which is not among the systems")
    base = set(baselines[0].split("+"))
    for one in outcomes:
        parts = set(one.system.removesuffix(FUSED).split("+"))
        adds = parts > base and len(parts) == len(base) + 1
        if not adds or one.classifier != outcomes[0].classifier:
            continue
        # Only the very same decisions can be paired.
        rivals = [
            rival
            for rival in outcomes
            if rival.system in baselines
            and (rival.protocol, rival.sex) == (one.protocol, one.sex)
            and np.array_equal(rival.truth, one.truth)
        ]
        best = max(rivals, key=lambda rival: rival.confusion.accuracy())
        (ours, speakers), (theirs, _) = one.accuracies(seed), best.accuracies(seed)
        about = {
            "classifier": one.classifier,
            "sex": one.sex,
            "protocol": one.protocol,
            "baseline": f"{best.system}, {best.classifier}",
            "p_value": p_value(ours - theirs, speakers),
        }
        gains: dict[str, Floats] = {"accuracy_difference": ours - theirs}
        if theirs[0] < 1:
            gains["error_reduction"] = ratio(ours - theirs, 1 - theirs)
        for metric, replicates in gains.items():
            estimate = Estimate.of(replicates, speakers).percent()
            yield Result(GAIN, one.system, "", metric, *estimate, len(one.truth), parameters=about)
