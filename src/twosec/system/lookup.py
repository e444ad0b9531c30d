"""Enrolment and test features of a system that only looks up vectors made elsewhere. No audio is read."""

from collections.abc import Iterable, Iterator

import numpy as np

from twosec.errors import UnusableAudio
from twosec.io.data.utterance import Utterance
from twosec.system.conf import SystemSettings
from twosec.system.extraction import Extractor, Features
from twosec.system.front_ends.base import Speech
from twosec.system.front_ends.vectors import Vectors

# Such vectors can't be cut, so no calibration of them depends on length.
NOMINAL_SECONDS = 1.0


def needs_no_audio(extractor: Extractor) -> bool:
    settings, *others = extractor.experts
    if others or settings.shared.augment.enroll_copies or settings.shared.calibration.simulates:
        return False
    return all(isinstance(front_end, Vectors) for front_end in settings.front_ends)


def looked_up(
    settings: SystemSettings, utterances: Iterable[Utterance], skipped: dict[str, str]
) -> Iterator[tuple[str, list[Features]]]:
    nothing, rate = np.empty(0, np.float32), settings.shared.sample_frequency
    for utterance in utterances:
        try:
            by_part = [part.features.compute(Speech(nothing, rate, utterance.id)) for part in settings.parts]
        except UnusableAudio as error:
            skipped[utterance.id] = str(error)
        else:
            yield utterance.id, [Features(by_part, NOMINAL_SECONDS)]
