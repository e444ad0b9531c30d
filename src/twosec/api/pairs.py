"""Recordings against each other, with nobody enrolled."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from twosec.api.clips import AnyPath, Audio, all_clips, one_clip
from twosec.api.decisions import check_threshold, groups, match_threshold
from twosec.api.listening import Heard, listen, listen_to_one
from twosec.api.model import Model, Voiceprint
from twosec.api.results import Comparison, Linking
from twosec.arrays import Floats
from twosec.models.background import batches
from twosec.progress import progress

TESTS_PER_BLOCK = 16


def compare(
    a: Audio, b: Audio, *, model: AnyPath | Model | None = None, threshold: float | None = None
) -> Comparison:
    """Are these the same speaker? The order makes no difference."""
    check_threshold(threshold)
    loaded, clips = Model.load(model), [one_clip(a), one_clip(b)]
    pair = [loaded.checked(listen_to_one(clip)) for clip in clips]
    recordings = [one.recording for one in pair]
    if any(one.problem for one in recordings):
        return Comparison(recordings, "cannot tell")
    voices = [loaded.enroll([one]) for one in pair]
    band = next(band for band in loaded.bands if all(band in voice for voice in voices))
    return Comparison.of(
        recordings, float(_ratios(loaded, voices, pair)[0, 1]), band, match_threshold(threshold)
    )


def link(*audio: Audio, model: AnyPath | Model | None = None, threshold: float | None = None) -> Linking:
    """Group recordings by speaker. A folder stands for its files, and each side of a call is a recording."""
    check_threshold(threshold)
    loaded, voices, kept, left_out = Model.load(model), [], [], []
    for clip in progress(all_clips(audio), "voices"):
        for side in map(loaded.checked, listen(clip)):
            if side.recording.problem:
                left_out.append(side.recording)
            else:
                again = replace(clip, channel=side.recording.channel)
                kept.append((side if clip.is_pipe else again, side.recording))
                voices.append(loaded.enroll([side]))
    if not kept:
        return Linking([], left_out, None, loaded.population)
    # The audio is read again, so that memory holds no more than a voiceprint a recording.
    heard = (one if isinstance(one, Heard) else listen_to_one(one) for one, _ in progress(kept, "pairs"))
    ratios = _ratios(loaded, voices, heard)
    numbers, threshold = groups(ratios, threshold)
    members = [
        [kept[place][1] for place in np.flatnonzero(numbers == one)] for one in range(numbers.max() + 1)
    ]
    return Linking(members, left_out, threshold, loaded.population)


def _ratios(model: Model, voices: Sequence[Voiceprint], recordings: Iterable[Heard]) -> Floats:
    """Symmetric log10 ratios [n, n]. Each pair meets in the widest band that both have."""
    ratios = np.full((len(voices), len(voices)), np.nan)
    for block in batches(enumerate(recordings), TESTS_PER_BLOCK):
        for band in model.bands:
            rows = [row for row, voice in enumerate(voices) if band in voice]
            tests = [(i, one) for i, one in block if band in voices[i] and np.isnan(ratios[rows, i]).any()]
            if tests:
                cells = np.ix_(rows, [column for column, _ in tests])
                vectors = np.stack([voices[row][band] for row in rows])
                scores = model.log10_lrs(band, vectors, [model.features(band, one) for _, one in tests])
                ratios[cells] = np.where(np.isnan(ratios[cells]), scores, ratios[cells])
    return np.asarray((ratios + ratios.T) / 2)
