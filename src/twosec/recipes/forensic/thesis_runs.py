"""The thesis's methods over a case whose speakers are known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from twosec.arrays import Ints
from twosec.io.archive import Archive
from twosec.io.formats.results import Result, save_results, write_csv
from twosec.io.tables import write_skipped
from twosec.io.text import NOTES, write_lines
from twosec.jobs.pool import Jobs
from twosec.models.classifiers.learners import ClassifierSettings
from twosec.progress import progress
from twosec.recipes.forensic.case import CALL, QUESTIONED, Case
from twosec.recipes.forensic.reference_population import Trials
from twosec.recipes.forensic.results import CaseResults
from twosec.recipes.forensic.thesis_methods import CLASSES, ThesisCase, ThesisSettings, mutual_confusion

CONFUSIONS, DECISIONS, SCATTER = "confusions.csv", "decisions.csv", "scatter.csv"
CLASSIFIERS = {
    "thesis_nnge": ClassifierSettings(kind="nnge"),
    "thesis_svm": ClassifierSettings(kind="svm", kernel="linear"),
}
MIXTURES = "thesis_gmm"
PLOTTED_CEPSTRA = (2, 5)


def run_thesis_methods(
    case: Case,
    feats: Archive,
    truth: Mapping[str, str],
    settings: ThesisSettings,
    source: str,
    folder: Path,
    jobs: Jobs,
) -> str:
    """Write results.csv and the tables behind it, and return the summary line."""
    keys = [key for key in case.having(CALL) if case.name(key) in truth] + case.having(QUESTIONED)
    frames = {key: np.asarray(feats[key]) for key in keys if len(feats.get(key, ())) >= settings.vectors}
    reason = f"the thesis's methods need {settings.vectors} vectors of vowels, and it has fewer"
    write_skipped(folder, {key: reason for key in keys if key not in frames})
    speakers = {key: truth[case.name(key)] for key in case.having(CALL) if key in frames}
    if len(set(speakers.values())) < 2:
        write_lines(
            folder / NOTES, ["The thesis's methods were not run: they need calls of two known speakers."]
        )
        save_results(folder, [])
        return "not run: they need calls of two known speakers"
    thesis, results = ThesisCase(frames, speakers, settings), CaseResults(source, settings.seed)
    rows = _mixtures(case, thesis, results, folder) + _classifiers(case, thesis, results, folder, jobs)
    save_results(folder, rows)
    return f"{len(speakers)} calls and {len(thesis.pairs())} pairs"


def _mixtures(case: Case, thesis: ThesisCase, results: CaseResults, folder: Path) -> list[Result]:
    counts = Counter(thesis.speakers.values())
    tested = [key for key, speaker in thesis.speakers.items() if counts[speaker] > 1]
    keys = tested + [key for key in thesis.frames if key not in thesis.speakers]
    decided = dict(zip(keys, thesis.identify(keys), strict=True))
    rows = ((case.name(key), thesis.speakers.get(key, ""), decided[key]) for key in keys)
    write_csv(folder / DECISIONS, ("recording", "speaker", "decided"), rows)
    right = np.array([decided[key] == thesis.speakers[key] for key in tested])
    return results.accuracy(MIXTURES, right, np.array([thesis.speakers[key] for key in tested]))


def _classifiers(
    case: Case, thesis: ThesisCase, results: CaseResults, folder: Path, jobs: Jobs
) -> list[Result]:
    if not (pairs := thesis.pairs()):
        return []
    parts = jobs.map(_confusions, jobs.split(pairs), "pairs", thesis=thesis)
    by_classifier = dict(zip(CLASSIFIERS, np.concatenate(parts, axis=1), strict=True))
    rows = (
        (
            name,
            case.name(a),
            case.name(b),
            "same" if thesis.is_same(a, b) else "different",
            true,
            *row.tolist(),
        )
        for name, matrices in by_classifier.items()
        for (a, b), matrix in zip(pairs, matrices, strict=True)
        for true, row in zip(CLASSES, matrix, strict=True)
    )
    write_csv(folder / CONFUSIONS, ("system", "call_a", "call_b", "speakers", "true", *CLASSES), rows)

    vectors, labels = thesis.three_classes(*pairs[0])
    names = [*map(case.name, pairs[0]), CLASSES[2]]
    columns = np.minimum(PLOTTED_CEPSTRA, vectors.shape[1]) - 1
    points = (
        (names[label], *vector[columns].tolist()) for label, vector in zip(labels, vectors, strict=True)
    )
    write_csv(folder / SCATTER, ("class", *(f"c{column + 1}" for column in columns)), points)

    _, speakers = np.unique([[thesis.speakers[key] for key in pair] for pair in pairs], return_inverse=True)
    return [
        row
        for name, matrices in by_classifier.items()
        for row in results.detection(
            name, "pairs", Trials(np.array([*map(mutual_confusion, matrices)]), *speakers.T), "eer", False
        )
    ]


def _confusions(pairs: Sequence[tuple[str, str]], thesis: ThesisCase) -> Ints:
    """[classifiers, pairs, true, decided]"""
    by_pair = [
        [thesis.confusion(a, b, classifier) for classifier in CLASSIFIERS.values()]
        for a, b in progress(pairs, "pairs")
    ]
    return np.swapaxes(by_pair, 0, 1)
