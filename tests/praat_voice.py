"""Praat's voice report on Hillenbrand's vowels, as outside truth. bench/voice_quality.py uses it too."""

import numpy as np

from twosec.features.joining import is_measured
from twosec.features.voice_quality import VoiceQualitySettings, compute_voice_quality
from twosec.io.audio import read_audio

SETTINGS = VoiceQualitySettings(min_f0=75, max_f0=600)


def labelled_vowels(corpus, step=1):
    """Yields the samples and rate of each /hVd/ word, and the vowel's start and end in seconds."""
    lines = map(str.split, (corpus / "timedata.dat").read_text().splitlines())
    times = {fields[0]: fields[1:3] for fields in lines if fields}
    for path in sorted(corpus.glob("*/*.wav"))[::step]:
        yield *read_audio(path), np.array(times[path.stem], float) / 1000


def with_praat(samples, rate, span):
    """Jitter, shimmer and HNR, with Praat's standard settings."""
    import parselmouth
    from parselmouth.praat import call

    sound = parselmouth.Sound(samples, rate)
    pulses = call(sound, "To PointProcess (periodic, cc)", SETTINGS.min_f0, SETTINGS.max_f0)
    limits = *map(float, span), 0.0001, 0.02, 1.3
    return (
        100 * call(pulses, "Get jitter (local)", *limits),
        100 * call([sound, pulses], "Get shimmer (local)", *limits, 1.6),
        call(sound.to_harmonicity_cc(), "Get mean", *limits[:2]),
    )


def with_twosec(samples, rate, span):
    rows = compute_voice_quality(samples, rate, SETTINGS, span[None])
    return rows[is_measured(rows)].mean(axis=0)


def correlations(ours, theirs):
    return [np.corrcoef(*pair)[0, 1] for pair in zip(np.transpose(ours), np.transpose(theirs), strict=True)]
