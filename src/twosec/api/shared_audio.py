"""Audio that two recordings share, such as an announcement, which would make strangers match.

The diariser gives a long announcement a voice of its own. A short one stays with the caller's speech, and
shows only when that meets another call. Then the rest of the speech is scored alone.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from twosec.api.screened import Screened
from twosec.arrays import Bools
from twosec.features.copies import LEAST_OWN_FRAMES, PROBE_FRAMES, diverge, own_frames
from twosec.features.vad.quality import measure_quality
from twosec.features.vad.spans import FRAMES_PER_SECOND, find_runs
from twosec.system.conditioning import within_spans
from twosec.system.screening import MIN_SPEECH_SECONDS

LEAST_SECONDS = (PROBE_FRAMES + LEAST_OWN_FRAMES) / FRAMES_PER_SECOND
"""In less, no copy can be found with speech beside it."""


def without_shared(screened: Screened, others: Iterable[Screened]) -> Screened:
    """Less the audio that it shares with these. It stays the same object if there is none to take out.

    Two cuts of one recording are one speaker's, so they stay whole.
    """
    kept = np.ones(len(screened.soundprint), bool)
    for other in others:
        if (own := own_frames(screened.soundprint, other.soundprint)) and diverge(*own):
            kept &= own[0]
    return screened if kept.all() else only_frames(screened, kept)


def only_frames(screened: Screened, kept: Bools) -> Screened:
    """`kept` has a place for each frame of its soundprint."""
    samples = within_spans(screened.samples, screened.rate, find_runs(kept) / FRAMES_PER_SECOND)
    whole, rest = screened.recording.quality, measure_quality(samples, screened.rate)
    if whole is None or rest.speech_seconds < MIN_SPEECH_SECONDS:
        problem = "it has too little speech besides audio that another recording has too, such as a greeting"
        return Screened.refused(screened.recording, problem)
    quality = replace(whole, seconds=rest.seconds, speech_seconds=rest.speech_seconds)
    return Screened(replace(screened.recording, quality=quality), samples, screened.rate)
