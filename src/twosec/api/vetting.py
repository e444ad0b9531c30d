"""Keeping one voice to a name, and one name to a voice.

Only clear evidence refuses a recording: the same speaker on another line may well score below 0.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from twosec.api.decisions import MIN_MATCH_THRESHOLD
from twosec.api.model import Model, Voiceprint
from twosec.api.results import Candidate
from twosec.api.screened import Screened

OTHER_VOICE_LOG10_LR = -1.5
"""Under this, a recording is not the voice that the name already has."""
SAME_VOICE_LOG10_LR = 2.8
"""From this on, new speech is the voice of another name."""
JUDGED_SECONDS = 20
"""More of a recording would cost time, and hardly move its ratio."""

Scorer = Callable[[Sequence[Screened]], list[list[Candidate]]]
"""Gives the enrolled speakers' ratios for each recording."""


def vet(
    model: Model, name: str, new: Mapping[str, Screened], is_addition: bool, score: Scorer | None
) -> dict[str, str]:
    """Why any of the `new` recordings must not be enrolled, by key. An empty store has no `score`."""
    tests = {
        key: replace(screened, samples=screened.samples[: JUDGED_SECONDS * screened.rate])
        for key, screened in new.items()
    }
    by_key = zip(tests, score([*tests.values()]), strict=True) if score else ((key, []) for key in tests)
    ratios = {key: {candidate.name: candidate.log10_lr for candidate in ranking} for key, ranking in by_key}
    problems = _unlike_the_name(name, ratios) if is_addition else _unlike_each_other(model, tests)
    kept = [key for key in tests if key not in problems]
    if kept and score:
        weights = [tests[key].seconds for key in kept]
        means = {
            enrolled: float(np.average([ratios[key][enrolled] for key in kept], weights=weights))
            for enrolled in ratios[kept[0]]
        }
        if problem := _enrolled_elsewhere(model, name, means):
            problems |= dict.fromkeys(kept, problem)
    return {key: f"{problem}; --force enrols it anyway" for key, problem in problems.items()}


def _unlike_the_name(name: str, ratios: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    return {
        key: f"it is not the voice that is enrolled as {name} (log10 LR {by_name[name]:+.1f})"
        for key, by_name in ratios.items()
        if by_name.get(name, 0) < OTHER_VOICE_LOG10_LR
    }


def _unlike_each_other(model: Model, tests: Mapping[str, Screened]) -> dict[str, str]:
    """The few that differ from the rest are left out. With no majority, nobody knows who is meant."""
    if len(tests) < 2:
        return {}
    # If the longest is itself the odd one, the second longest shows that.
    references = sorted(tests.values(), key=lambda test: -test.seconds)[:2]
    for reference in references:
        voiceprint, file = model.enroll([reference]), reference.recording.file
        problems = {
            key: f"it is not the voice of {file} (log10 LR {ratio:+.1f})"
            for key, test in tests.items()
            if test is not reference and (ratio := _log10_lr(model, voiceprint, test)) < OTHER_VOICE_LOG10_LR
        }
        if reference is references[0] and 2 * len(problems) < len(tests):
            return problems
        if len(tests) > 2 and [tests[key] for key in problems] == references[:1]:
            return problems
    several = "these recordings are of several people, who need a name or a subfolder each"
    return {key: problems.get(key, several) for key in tests}


def _enrolled_elsewhere(model: Model, name: str, ratios: Mapping[str, float]) -> str | None:
    if ratios.get(name, 0) >= MIN_MATCH_THRESHOLD:
        return None
    # A model that gives strangers on one microphone any ratio can vouch for no limit.
    limit = SAME_VOICE_LOG10_LR if model.knows_conditions else np.inf
    for other in sorted(ratios.keys() - {name}, key=lambda other: -ratios[other]):
        if ratios[other] >= (MIN_MATCH_THRESHOLD if other.casefold() == name.casefold() else limit):
            return (
                f"this voice is already enrolled as {other} (log10 LR {ratios[other]:+.1f}), so use that name"
            )
    return None


def _log10_lr(model: Model, voiceprint: Voiceprint, test: Screened) -> float:
    band = next(band for band in model.bands_for(test) if band in voiceprint)
    return float(model.log10_lrs(band, voiceprint[band][None], [test])[0, 0])
