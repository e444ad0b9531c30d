"""What the names in a table mean. A report explains each one under the first table that uses it."""

import itertools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from twosec.io.folders import shipped

TERMS = {
    "accuracy": "the percentage of tests that were decided rightly",
    "EER": "equal error rate, %: where misses and false alarms are equally frequent; lower is better",
    "minDCF": "detection cost at the best threshold; 0 is perfect, and 1 is no better than a fixed answer",
    "DCF": "detection cost at the threshold that the scores imply as likelihood ratios",
    "Cllr": "the cost of the scores as likelihood ratios, in bits; 0 is perfect, and 1 tells nothing",
    "minCllr": "Cllr after the best possible calibration",
    "top 5": "the percentage of tests whose speaker is among the five best scores",
    "F-measure": "the harmonic mean of precision and recall, averaged over the classes by their size",
    "false_acceptance": "the percentage of non-target trials that were accepted",
    "false_rejection": "the percentage of target trials that were rejected",
    "half_total_error": "the mean of false acceptance and false rejection",
    "95 % interval": "from resampling speakers, since one speaker's tests succeed and fail together",
    "trials": "how many decisions the figure rests on",
    "p": "the chance of so large a difference between systems that are equally good",
    "within chance": "the difference's interval includes zero",
    "errors cut": "of a clear gain, the share of the baseline's errors that goes, with its interval",
    "SNR": "signal-to-noise ratio, dB",
    "mfcc": "mel-frequency cepstral coefficients: the shape of the spectrum",
    "nrd": "Normalized Relative Delays: the phases of the harmonics, relative to the fundamental's",
    "pitch": "log pitch and periodicity",
    "fused": "a mean of the parts' scores; a+b alone joins their features",
    "test_same": "tests from the chapter, and so the room and microphone, of the speaker's enrolment",
    "test_cross": "tests from other chapters than the speaker's enrolment",
}


def conf_terms(folder: Path | str) -> dict[str, str]:
    """The confs of conf/FOLDER, or those at a full path, each with the first sentence of its comment."""
    terms = {}
    for path in sorted((shipped("conf") / folder).glob("*.conf")):
        comment = itertools.takewhile(lambda line: line[:1] == "#", path.read_text("utf-8").splitlines())
        if text := " ".join(line.lstrip("# ") for line in comment):
            terms[path.stem] = re.split(r"\.(?: |$)", text)[0]
    return terms


def terms_used(texts: Iterable[str], terms: Mapping[str, str]) -> dict[str, str]:
    """Those of `terms` that stand in the texts as whole names, whatever their case, spaces or underscores."""
    text = "\n".join(dict.fromkeys(texts)).replace("_", " ").lower()
    used = {}
    # The longest names go first and are struck out, so that svm_rbf is not also taken for svm.
    for term in sorted(terms, key=len, reverse=True):
        # minDCF is min_dcf in results.csv.
        name = " ?".join(map(re.escape, re.split("(?<=[a-z])(?=[A-Z])", term.replace("_", " ")))).lower()
        text, count = re.subn(rf"(?<![\w-]){name}(?![\w-])", "", text)
        if count:
            used[term] = terms[term]
    return dict(sorted(used.items(), key=lambda item: item[0].lower()))
