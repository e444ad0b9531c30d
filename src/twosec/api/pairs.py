"""Recordings with nobody enrolled: against each other, or as vectors."""

import itertools
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from twosec.api.blas import one_blas_thread
from twosec.api.clips import AnyPath, Audio, Clip, all_clips, single_clip
from twosec.api.decisions import MIN_MATCH_THRESHOLD, check_threshold, match_threshold
from twosec.api.model import Model, Voiceprint
from twosec.api.results import Band, Comparison, Linking, Recording
from twosec.api.screened import Screened, screen_again, screen_single_speaker, screen_voices
from twosec.api.shared_audio import only_frames, without_shared
from twosec.arrays import Bools, Floats, Ints
from twosec.errors import UnusableAudio
from twosec.evaluation.linking import PairScorer, cluster_recordings, score_all_pairs
from twosec.features.copies import diverge, own_frames
from twosec.progress import progress

MATCHES_HEARD = 2
"""Of each voice that is linked, so many of its best matches are searched for audio that they share."""


class _Item(NamedTuple):
    """One voice of a recording to be linked."""

    clip: int
    """Its place among the clips."""
    recording: Recording
    voiceprint: Voiceprint
    soundprint: Ints
    test: Screened | None
    """Its vectors. With a system that has none, the audio is read again, so that memory holds no frames."""
    speech: Screened | None
    """Only where reading the audio again would not give it."""


@one_blas_thread()
def compare(
    a: Audio, b: Audio, *, model: AnyPath | Model | None = None, threshold: float | None = None
) -> Comparison:
    """Are these the same speaker? The order makes no difference."""
    check_threshold(threshold)
    loaded, clips = Model.load(model), [single_clip(a), single_clip(b)]
    pair = [loaded.checked(screen_single_speaker(clip, loaded.diariser)) for clip in clips]
    if not any(screened.recording.problem for screened in pair):
        pair = [without_shared(pair[0], pair[1:]), without_shared(pair[1], pair[:1])]
    recordings = [screened.recording for screened in pair]
    if any(recording.problem for recording in recordings):
        return Comparison(recordings, "cannot tell")
    voiceprints = [loaded.enroll([screened]) for screened in pair]
    band = next(band for band in loaded.bands if all(band in voiceprint for voiceprint in voiceprints))
    return Comparison.of(
        recordings, float(_log10_lrs(loaded, voiceprints, pair)[0, 1]), band, match_threshold(threshold)
    )


@one_blas_thread()
def link(
    *audio: Audio,
    model: AnyPath | Model | None = None,
    threshold: float | None = None,
    jobs: int | None = None,
) -> Linking:
    """Group recordings by speaker. A folder stands for its files, and each voice in one is an item."""
    check_threshold(threshold)
    loaded, clips = Model.load(model), all_clips(audio)
    by_clip = loaded.map(partial(_items, loaded, clips), range(len(clips)), "voices", jobs)
    items, left_out = _usable(itertools.chain.from_iterable(by_clip))
    ratios = _item_ratios(loaded, clips, items)
    if shared := _sharing_audio(items, ratios):

        def rest(place: int) -> _Item:
            speech = only_frames(_speech(clips, items[place]), shared[place])
            return _item(loaded, items[place].clip, speech, keep_speech=True)

        rests = dict(zip(shared, loaded.map(rest, list(shared), "shared audio", jobs), strict=True))
        items, refused = _usable(rests.get(place, item) for place, item in enumerate(items))
        ratios, left_out = _item_ratios(loaded, clips, items), left_out + refused
    if not items:
        return Linking([], left_out, None, loaded.population)
    clustering = cluster_recordings(ratios, match_threshold(threshold), [str(item.clip) for item in items])
    labels = clustering.labels
    groups = [
        [items[place].recording for place in np.flatnonzero(labels == label)] for label in np.unique(labels)
    ]
    return Linking(groups, left_out, clustering.threshold, loaded.population)


@one_blas_thread()
def embed(audio: Audio, *, model: AnyPath | Model | None = None) -> Floats:
    """The speech of one speaker as a float32 unit vector, to compare by cosine with others of this model.

    Of a model with a system for each band it is always the telephone system's, which takes any recording.
    """
    loaded = Model.load(model)
    screened = loaded.checked(screen_single_speaker(single_clip(audio), loaded.diariser))
    if screened.recording.problem:
        raise UnusableAudio(f"{screened.recording.file} gives no vector: {screened.recording.problem}")
    return loaded.system(loaded.bands[-1]).embed((screened.samples, screened.rate))


def _items(model: Model, clips: Sequence[Clip], place: int) -> list[_Item]:
    sides = screen_voices(clips[place], model.diariser)
    return [_item(model, place, model.checked(side), clips[place].is_pipe) for side in sides]


def _item(model: Model, clip: int, side: Screened, keep_speech: bool) -> _Item:
    if side.recording.problem:
        return _Item(clip, side.recording, {}, np.empty(0, np.int8), None, None)
    voiceprint, test = model.enroll([side]), None
    side.sessions.clear()
    if all(model.prepare_test(band, side, voiceprint) for band in voiceprint):
        test = Screened(side.recording)
        test.features.update(side.features)
    return _Item(clip, side.recording, voiceprint, side.soundprint, test, side if keep_speech else None)


def _usable(items: Iterable[_Item]) -> tuple[list[_Item], list[Recording]]:
    """Those that can be linked, and the recordings of the rest."""
    items = list(items)
    problems = [item.recording for item in items if item.recording.problem]
    return [item for item in items if not item.recording.problem], problems


def _speech(clips: Sequence[Clip], item: _Item) -> Screened:
    return item.speech or screen_again(clips[item.clip], item.recording)


def _item_ratios(model: Model, clips: Sequence[Clip], items: Sequence[_Item]) -> Floats:
    tests = (item.test or _speech(clips, item) for item in progress(items, "pairs"))
    return _log10_lrs(model, [item.voiceprint for item in items], tests).astype(np.float32)


def _sharing_audio(items: Sequence[_Item], ratios: Floats) -> dict[int, Bools]:
    """By place, the frames that are an item's own, if it shares others with one of its best matches.

    Two cuts of one recording stay whole. But one voice of several may be an announcer, who says nothing else.
    """
    shared = {}
    for place, (item, row) in enumerate(zip(items, ratios, strict=True)):
        matches = np.flatnonzero((row >= MIN_MATCH_THRESHOLD) & (np.arange(len(row)) != place))
        for other in matches[np.argsort(-row[matches], kind="stable")[:MATCHES_HEARD]]:
            own = own_frames(item.soundprint, items[other].soundprint)
            if own and own[0].any() and (diverge(*own) or items[other].recording.voice):
                shared[place] = own[0]
                break
    return shared


def _log10_lrs(model: Model, voiceprints: Sequence[Voiceprint], tests: Iterable[Screened]) -> Floats:
    """Symmetric [n, n]. Each pair meets in the widest band that both have."""

    def scorer(band: Band) -> PairScorer[Screened]:
        places = [place for place, voiceprint in enumerate(voiceprints) if band in voiceprint]
        vectors = np.array([voiceprints[place][band] for place in places])
        return PairScorer(places, vectors, partial(model.log10_lrs, band))

    return score_all_pairs([*map(scorer, model.bands)], tests, len(voiceprints))
