"""Recordings with nobody enrolled: against each other, or as vectors."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from twosec.api.clips import AnyPath, Audio, Clip, all_clips, single_clip
from twosec.api.decisions import check_threshold, match_threshold
from twosec.api.model import Model, Voiceprint
from twosec.api.results import Band, Comparison, Linking, Recording
from twosec.api.screened import Screened, screen_again, screen_single_speaker, screen_voices
from twosec.arrays import Floats
from twosec.errors import UnusableAudio
from twosec.evaluation.linking import PairScorer, cluster_recordings, score_all_pairs
from twosec.progress import progress


class _Item(NamedTuple):
    """One voice of a recording to be linked."""

    recording: Recording
    voiceprint: Voiceprint
    test: Screened | None
    """Its vectors. With a system that has none, the audio is read again, so that memory holds no frames."""


def compare(
    a: Audio, b: Audio, *, model: AnyPath | Model | None = None, threshold: float | None = None
) -> Comparison:
    """Are these the same speaker? The order makes no difference."""
    check_threshold(threshold)
    loaded, clips = Model.load(model), [single_clip(a), single_clip(b)]
    pair = [loaded.checked(screen_single_speaker(clip, loaded.diariser)) for clip in clips]
    recordings = [screened.recording for screened in pair]
    if any(recording.problem for recording in recordings):
        return Comparison(recordings, "cannot tell")
    voiceprints = [loaded.enroll([screened]) for screened in pair]
    band = next(band for band in loaded.bands if all(band in voiceprint for voiceprint in voiceprints))
    return Comparison.of(
        recordings, float(_log10_lrs(loaded, voiceprints, pair)[0, 1]), band, match_threshold(threshold)
    )


def link(
    *audio: Audio,
    model: AnyPath | Model | None = None,
    threshold: float | None = None,
    jobs: int | None = None,
) -> Linking:
    """Group recordings by speaker. A folder stands for its files, and each voice in one is an item."""
    check_threshold(threshold)
    loaded, clips = Model.load(model), all_clips(audio)
    by_clip = loaded.map(partial(_items, loaded), clips, "voices", jobs)
    items = [(number, item) for number, of_clip in enumerate(by_clip) for item in of_clip]
    left_out = [item.recording for _, item in items if item.recording.problem]
    if not (kept := [(number, item) for number, item in items if not item.recording.problem]):
        return Linking([], left_out, None, loaded.population)
    tests = (
        item.test or screen_again(clips[number], item.recording) for number, item in progress(kept, "pairs")
    )
    ratios = _log10_lrs(loaded, [item.voiceprint for _, item in kept], tests).astype(np.float32)
    clustering = cluster_recordings(ratios, match_threshold(threshold), [str(number) for number, _ in kept])
    labels = clustering.labels
    groups = [
        [kept[place][1].recording for place in np.flatnonzero(labels == label)] for label in np.unique(labels)
    ]
    return Linking(groups, left_out, clustering.threshold, loaded.population)


def embed(audio: Audio, *, model: AnyPath | Model | None = None) -> Floats:
    """The speech of one speaker as a float32 unit vector, to compare by cosine with others of this model.

    Of a model with a system for each band it is always the telephone system's, which takes any recording.
    """
    loaded = Model.load(model)
    screened = loaded.checked(screen_single_speaker(single_clip(audio), loaded.diariser))
    if screened.recording.problem:
        raise UnusableAudio(f"{screened.recording.file} gives no vector: {screened.recording.problem}")
    return loaded.system(loaded.bands[-1]).embed((screened.samples, screened.rate))


def _items(model: Model, clip: Clip) -> list[_Item]:
    items = []
    for side in map(model.checked, screen_voices(clip, model.diariser)):
        if side.recording.problem:
            items.append(_Item(side.recording, {}, None))
            continue
        voiceprint = model.enroll([side])
        side.sessions.clear()
        test = side if clip.is_pipe else None
        if all(model.prepare_test(band, side, voiceprint) for band in voiceprint):
            test = Screened(side.recording)
            test.features.update(side.features)
        items.append(_Item(side.recording, voiceprint, test))
    return items


def _log10_lrs(model: Model, voiceprints: Sequence[Voiceprint], tests: Iterable[Screened]) -> Floats:
    """Symmetric [n, n]. Each pair meets in the widest band that both have."""

    def scorer(band: Band) -> PairScorer[Screened]:
        places = [place for place, voiceprint in enumerate(voiceprints) if band in voiceprint]
        vectors = np.array([voiceprints[place][band] for place in places])
        return PairScorer(places, vectors, partial(model.log10_lrs, band))

    return score_all_pairs([*map(scorer, model.bands)], tests, len(voiceprints))
