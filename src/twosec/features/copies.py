"""Finding audio that is played again, as an announcement or a looped clip is.

A copy keeps the course of the cepstra over time, through any microphone, codec or mild noise. A second take
of the same words soon drifts out of step with the first.
"""

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.framing import resample
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.features.vad.spans import drop_short, find_runs, mark_runs

CEPSTRA = 13
TELEPHONE_CEPSTRA = CepstraSettings(
    sample_frequency=TELEPHONE_RATE,
    low_freq=300,
    high_freq=3400,
    num_mel_bins=20,
    num_ceps=CEPSTRA,
    use_energy=False,
)
STEPS_PER_DEVIATION = 24

# A probe is a stretch of frames, of which every few are compared.
PROBE_STEP = 4
PROBE_FRAMES, PROBE_SPACING = 120, 10
# Most copies reach the first through two noisy lines, and few second takes do. Once one probe has, the
# others need only pass the second, which different words never do.
SURE_COSINE, FURTHER_COSINE = 0.7, 0.5
# A probe passes though so many frames at its end lie beyond the copy.
OVERHANG = 25
# Fewer beside a copy are an edge that no probe reached, or a pause that was cut differently.
LEAST_OWN_FRAMES = 65
# A diariser's window is short, and nothing is lost if a close second take counts as a copy.
WINDOW_PROBE_FRAMES, WINDOW_COSINE = 48, 0.8


def soundprint(samples: Floats, rate: int) -> Ints:
    """[frames, CEPSTRA] of a byte each, alike for copies of one sound at any rate."""
    narrow = resample(samples, rate, TELEPHONE_RATE)
    cepstra = _standardised(compute_cepstra(narrow, TELEPHONE_RATE, TELEPHONE_CEPSTRA))
    return np.asarray(np.rint(STEPS_PER_DEVIATION * cepstra).clip(-127, 127), np.int8)


def own_frames(first: Ints, second: Ints) -> tuple[Bools, Bools] | None:
    """Of each of two soundprints, the frames that the other lacks. None if they share nothing."""
    starts = np.arange(0, len(first) - PROBE_FRAMES + 1, PROBE_SPACING)
    others = np.arange(len(second) - PROBE_FRAMES + 1)
    if not len(starts) or not len(others):
        return None
    cosines = _probes(first, starts, PROBE_FRAMES) @ _probes(second, others, PROBE_FRAMES).T
    if cosines.max() < SURE_COSINE:
        return None
    is_copy = cosines > FURTHER_COSINE
    return (
        _uncovered(len(first), starts[is_copy.any(axis=1)]),
        _uncovered(len(second), others[is_copy.any(axis=0)]),
    )


def diverge(first_own: Bools, second_own: Bools) -> bool:
    """Whether both have audio of their own on one side of what they share, unlike two cuts of a sound."""

    def sides(is_own: Bools) -> set[str]:
        runs = find_runs(is_own).tolist()
        return {
            "before" if first == 0 else "after" if end == len(is_own) else "within" for first, end in runs
        }

    return bool(sides(first_own) & sides(second_own))


def is_repeat(cepstra: Floats, windows: Ints) -> Bools:
    """Whether the middle of each of `windows` ([n, 2] frames, in order) stands in an earlier one too."""
    cepstra, places = (
        _standardised(cepstra[:, :CEPSTRA]),
        np.concatenate([np.arange(*each) for each in windows]),
    )
    middles, others = (
        _probes(cepstra, centres - WINDOW_PROBE_FRAMES // 2, WINDOW_PROBE_FRAMES)
        for centres in (windows.sum(axis=1) // 2, places)
    )
    return np.asarray(((middles @ others.T > WINDOW_COSINE) & (places < windows[:, :1])).any(axis=1))


def _standardised(cepstra: Floats) -> Floats:
    return np.asarray((cepstra - cepstra.mean(axis=0)) / (cepstra.std(axis=0) + 1e-6))


def _probes(cepstra: Floats | Ints, starts: Ints, frames: int) -> Floats:
    """[starts, values], each less its mean over time, which holds the channel, and of unit length."""
    rows = starts[:, None] + np.arange(0, frames, PROBE_STEP)
    stretches = cepstra.astype(np.float32).take(rows, axis=0, mode="clip")
    values = (stretches - stretches.mean(axis=1, keepdims=True)).reshape(len(starts), -1)
    return np.asarray(values / (np.sqrt(np.vecdot(values, values))[:, None] + 1e-9))


def _uncovered(frames: int, starts: Ints) -> Bools:
    covered = mark_runs(starts[:, None] + np.array([OVERHANG, PROBE_FRAMES - OVERHANG]), frames)
    return drop_short(~covered, LEAST_OWN_FRAMES)
