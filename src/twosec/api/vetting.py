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
from twosec.io.network import NETWORK_FILE

OTHER_VOICE_LOG10_LR = -1.25
"""Under this, a recording is not the voice that the name already has."""
SAME_VOICE_LOG10_LR, SAME_VOICE_WITH_NETWORK = 1.8, 2.95
"""From this on, speech is the voice of another name. A network gives look-alikes higher ratios too."""
BELOW_GREATEST = 0.15
"""Ratios only approach a model's greatest, so the limit stays this far under it."""
NAMESAKE_LOG10_LR = 0.0
"""Names that differ only in case are one person's unless the voice speaks against it."""
JUDGED_SECONDS = 20
"""More of a recording would cost time, and hardly move its ratio."""

Scorer = Callable[[Sequence[Screened]], list[list[Candidate]]]
"""Gives the enrolled speakers' ratios for each recording."""


def judged_part(screened: Screened) -> Screened:
    """A short recording stays the same object, and so keeps the features that enrolment gave it."""
    if screened.seconds <= JUDGED_SECONDS:
        return screened
    return replace(screened, samples=screened.samples[: JUDGED_SECONDS * screened.rate])


def vet(
    model: Model,
    name: str,
    tests: Mapping[str, Screened],
    odd: Mapping[str, str] | None,
    score: Scorer | None,
) -> dict[str, str]:
    """Why any of these new recordings must not be enrolled, by key. An empty store has no `score`.

    `odd` is what `unlike_each_other` found, or None if the name has speech already.
    """
    rankings = score([*tests.values()]) if score else [[] for _ in tests]
    by_key = zip(tests, rankings, strict=True)
    ratios = {key: {candidate.name: candidate.log10_lr for candidate in ranking} for key, ranking in by_key}
    problems = _unlike_the_name(name, ratios) if odd is None else dict(odd)
    kept = [key for key in tests if key not in problems]
    if kept and score:
        weights = [tests[key].seconds for key in kept]
        means = {
            enrolled: float(np.average([ratios[key][enrolled] for key in kept], weights=weights))
            for enrolled in ratios[kept[0]]
        }
        if problem := _enrolled_elsewhere(name, means, _same_voice_limit(model)):
            problems |= dict.fromkeys(kept, problem)
    return {key: f"{problem}; --force enrols it anyway" for key, problem in problems.items()}


def _unlike_the_name(name: str, ratios: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    return {
        key: f"it is not the voice that is enrolled as {name} (log10 LR {by_name[name]:+.1f})"
        for key, by_name in ratios.items()
        if by_name.get(name, 0) < OTHER_VOICE_LOG10_LR
    }


def unlike_each_other(model: Model, tests: Mapping[str, Screened]) -> dict[str, str]:
    """The few that differ from the rest are left out. With no majority, nobody knows who is meant."""
    if len(tests) < 2:
        return {}
    # If the longest is itself the odd one, the second longest shows that.
    references = sorted(tests.values(), key=lambda test: -test.seconds)[:2]
    for reference in references:
        voiceprint, file = model.enroll([reference]), reference.recording.file
        ratios = {
            key: _log10_lr(model, voiceprint, test) for key, test in tests.items() if test is not reference
        }
        if reference is references[0] and min(ratios.values()) >= OTHER_VOICE_LOG10_LR:
            return {}
        # Now that they are known to be mixed, a recording needs the evidence on its side.
        problems = {
            key: f"it is unlike the voice of {file} (log10 LR {ratio:+.1f})"
            for key, ratio in ratios.items()
            if ratio < 0
        }
        if reference is references[0] and 2 * len(problems) < len(tests):
            return problems
        if len(tests) > 2 and [tests[key] for key in problems] == references[:1]:
            return problems
    several = "these recordings are of several people, who need a name or a subfolder each"
    return {key: problems.get(key, several) for key in tests}


def _enrolled_elsewhere(name: str, ratios: Mapping[str, float], limit: float) -> str | None:
    if ratios.get(name, 0) >= MIN_MATCH_THRESHOLD:
        return None
    for other in sorted(ratios.keys() - {name}, key=lambda other: -ratios[other]):
        if ratios[other] >= (NAMESAKE_LOG10_LR if other.casefold() == name.casefold() else limit):
            return (
                f"this voice is already enrolled as {other} (log10 LR {ratios[other]:+.1f}), so use that name"
            )
    return None


def _same_voice_limit(model: Model) -> float:
    if not model.knows_conditions:  # it may give strangers on one microphone any ratio
        return np.inf
    if NETWORK_FILE not in model.files:
        return SAME_VOICE_LOG10_LR
    greatest = model.system(model.bands[0]).greatest_llr / np.log(10)
    return float(max(min(SAME_VOICE_WITH_NETWORK, greatest - BELOW_GREATEST), SAME_VOICE_LOG10_LR))


def _log10_lr(model: Model, voiceprint: Voiceprint, test: Screened) -> float:
    band = next(band for band in model.bands_for(test) if band in voiceprint)
    return float(model.log10_lrs(band, voiceprint[band][None], [test])[0, 0])
