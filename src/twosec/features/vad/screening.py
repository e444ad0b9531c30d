"""Which parts of a recording are speech, with its short pauses and without the other sounds around it."""

from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.features.vad.cues import STEPS_PER_SECOND
from twosec.features.vad.detector import Sound, sound_posteriors
from twosec.features.vad.levels import sliding
from twosec.features.vad.spans import drop_short, fill_gaps, find_runs, mark_runs, runs_touching, widen

# Lengths are in the detector's steps of 40 ms.
_PAUSE = 16
"""A pause this long stays whole. Of a longer one, half as much stays beside the words."""
_SHORTEST_SOUND = 3
_SURROUNDINGS = 30

_OTHER, _SURELY_OTHER, _SURELY_SPEECH = 0.6, 0.95, 0.85
# A phrase needs this many sure steps: alone, and amid other sounds, where some always seem to be speech.
_EVIDENCE = (1, 10)


class Screening(NamedTuple):
    """A decision for each step."""

    kept: Bools
    noise: Bools
    music: Bools


def screen_sound(samples: Floats, rate: int) -> Screening:
    posteriors = sliding(sound_posteriors(samples, rate), _SHORTEST_SOUND).mean(axis=-1)
    speech, noise, music = posteriors.T[[Sound.SPEECH, Sound.NOISE, Sound.MUSIC]]
    other = drop_short(noise + music > _OTHER, _SHORTEST_SOUND)
    words = _words(speech, other)
    # Noisy speech has doubtful moments, and to cut them out costs more than to leave them.
    brief = ~drop_short(~words, _PAUSE + 1)
    intruding = widen(runs_touching(other, (noise + music > _SURELY_OTHER) | ~brief), 1)
    kept = runs_touching((widen(words, _PAUSE // 2) | brief) & ~intruding, words)
    return Screening(kept, other & (noise >= music), other & (noise < music))


def kept_spans(kept: Bools) -> Floats:
    """[n, 2] seconds."""
    return find_runs(kept) / STEPS_PER_SECOND


def _words(speech: Floats, other: Bools) -> Bools:
    likely = (speech > 0.4) & ~other
    phrases = find_runs(fill_gaps(likely, _PAUSE))
    around = (phrases + np.array([-_SURROUNDINGS, _SURROUNDINGS])).clip(0, len(speech))
    sure, others = (np.r_[0, np.cumsum(steps)] for steps in (speech > _SURELY_SPEECH, other))
    other_share = (np.diff(others[around]) / np.diff(around)).ravel()
    proven = np.diff(sure[phrases]).ravel() >= np.interp(other_share, (0, 0.5), _EVIDENCE)
    return likely & mark_runs(phrases[proven], len(speech))
