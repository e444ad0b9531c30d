"""Where someone speaks, as a decision each 10 ms, and the windows that the speech is cut into."""

from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.features.pitch import PitchSettings, PitchTrack, track_pitch
from twosec.features.segmentation import peak_and_noise_distances
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.features.vad.screening import kept_spans, screen_sound
from twosec.features.vad.spans import (
    FRAMES_PER_SECOND,
    drop_short,
    fill_gaps,
    find_runs,
    mark_spans,
    runs_touching,
    widen,
)

LEAST_SNR_DB, LEAST_VOICING_SNR_DB = 4.5, 7.0
SOUND_RANGE_DB, VOICING_RANGE_DB = 48.0, 35.0
# Lengths in frames.
LEAST_VOICING = 4
LONGEST_CLOSURE = 18
FURTHEST_FROM_VOICING = 50
SHORTEST_WINDOW, LONGEST_WINDOW = 35, 210
SHORTEST_CUT = 55

_PITCH = PitchSettings(min_f0=65, max_f0=500, silence_db=50)
_LOG_BANDS = CepstraSettings(
    sample_frequency=8000,
    snip_edges=False,
    preemphasis_coefficient=0,
    num_mel_bins=24,
    low_freq=100,
    high_freq=3800,
    num_ceps=0,
    use_energy=False,
)


class Activity(NamedTuple):
    """Each is [frames]."""

    speech: Bools
    audible: Bools
    """The speech without its closures and short pauses."""
    level_db: Floats
    pitch: PitchTrack


def find_activity(samples: Floats, rate: int, excluded: Floats) -> Activity:
    """Of what screening keeps, the sound that has voicing near it, which breath and rustle lack."""
    log_bands = compute_cepstra(samples, rate, _LOG_BANDS)
    pitch = track_pitch(_without_rumble(samples, rate), rate, _PITCH).at(
        (np.arange(len(log_bands)) + 0.5) / FRAMES_PER_SECOND
    )
    below_peak, snr = peak_and_noise_distances(log_bands)
    screened = mark_spans(kept_spans(screen_sound(samples, rate).kept), len(snr))
    allowed = screened & ~mark_spans(excluded, len(snr))
    sound = drop_short((snr > LEAST_SNR_DB) & (below_peak < SOUND_RANGE_DB) & allowed, 3)
    is_clear = (snr > LEAST_VOICING_SNR_DB) & (below_peak < VOICING_RANGE_DB)
    voicing = drop_short(pitch.voiced & sound & is_clear, LEAST_VOICING)
    speech = runs_touching(fill_gaps(sound, LONGEST_CLOSURE), voicing) & widen(voicing, FURTHEST_FROM_VOICING)
    return Activity(speech, sound & speech, -below_peak, pitch)


def cut_windows(activity: Activity) -> Ints:
    """[windows, 2] frames, in order. A long run is cut where it is quietest, as turns mostly change there."""
    level = np.convolve(activity.level_db, np.hanning(21), "same")
    runs, windows = find_runs(activity.speech).tolist(), []
    while runs:
        first, end = runs.pop()
        if end - first > LONGEST_WINDOW:
            cut = first + SHORTEST_CUT + int(level[first + SHORTEST_CUT : end - SHORTEST_CUT].argmin())
            runs += [[first, cut], [cut, end]]
        elif end - first >= SHORTEST_WINDOW:
            windows.append((first, end))
    return np.array(sorted(windows), np.intp).reshape(-1, 2)


def _without_rumble(samples: Floats, rate: int) -> Floats:
    """A room's rumble and a table's thumps are periodic enough to pass for a low voice."""
    smoother = np.hanning(2 * (rate // 400) + 1).astype(np.float32)
    return np.asarray(samples - np.convolve(samples, smoother / smoother.sum(), "same"))
