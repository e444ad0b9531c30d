"""The voices of a clip and their turns: from a label file beside it, or else from the diariser."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from twosec.api.clips import Clip, FoundClip
from twosec.api.results import Recording
from twosec.errors import UnusableAudio, UserError
from twosec.features.vad.spans import intersect_spans
from twosec.io.audio import AudioFile
from twosec.io.data.utterance import Spans
from twosec.io.formats.label_files import Segmentations, place_voices
from twosec.io.formats.turns import Voice, merged, total_seconds
from twosec.system.diarisation import Diariser
from twosec.system.diarisation.sides import diarise_tracks, find_tracks
from twosec.system.diarisation.track import Track
from twosec.system.screening import check_sample_rate

LEAST_SECONDS_FOR_TWO = 3.0
"""In less, the diariser has too few windows to tell two voices from one, and is not asked."""
LISTED_TURNS = 3
ONLY_CROSSTALK = "it only hears the speaker of another channel"


@contextmanager
def opened(clip: Clip) -> Iterator[AudioFile]:
    with clip.open() as file:
        if (clip.channel or 1) > file.channels:
            raise UserError(f"{clip.name} has {file.channels} channel(s), so no channel {clip.channel}")
        if clip.start >= file.seconds:
            raise UserError(f"{clip.name} lasts {file.seconds:.2f} s, so nothing starts at {clip.start:g} s")
        check_sample_rate(file.rate)
        yield file


def refusal(clip: Clip, error: Exception) -> Recording:
    """Bad audio is an answer, and so is anything wrong with a folder's file. Other errors are raised."""
    if not isinstance(error, UnusableAudio) and not isinstance(clip, FoundClip):
        raise error
    return unread(clip, error)


def unread(clip: Clip, error: Exception) -> Recording:
    problem = str(error).replace(f"{clip.name} ", "it ", 1)
    return Recording(clip.name, clip.channel, clip.start, clip.end, problem=problem)


def find_voices(clip: Clip, file: AudioFile, diariser: Diariser | None) -> list[Recording]:
    """By channel, and then in the order in which they first speak.

    A voice that has its channel to itself is taken whole, and so is a channel in which none is found.
    """
    tracks = clip_tracks(clip, file)
    if not diariser:
        return [whole_of(clip, track, tracks) for track in tracks]
    recordings = find_turns(clip, tracks, diariser)
    channels = Counter(recording.channel for recording in recordings)
    overhearing = {whole_of(clip, track, tracks).channel for track in tracks if track.crosstalk}
    if clip.voice:
        spoken = [recording for recording in recordings if recording.turns] or recordings[:1]
        if clip.voice > len(spoken):
            raise UserError(f"{clip.name} has {len(spoken)} voice(s), so no voice {clip.voice}")
        recordings = [spoken[clip.voice - 1]]
    return [
        voice
        if channels[voice.channel] > 1 or voice.channel in overhearing or voice.label_file
        else replace(voice, turns=None)
        for voice in recordings
    ]


def find_turns(clip: Clip, tracks: Sequence[Track], diariser: Diariser) -> list[Recording]:
    """The voices with their turns, numbered if there are several. A channel with no voice has no turns."""
    label_file, labelled = _labelled(clip, tracks)
    is_short = tracks[0].end - clip.start < LEAST_SECONDS_FOR_TWO
    if (labelled and all(voice.label for voice in labelled)) or (
        is_short and not clip.speakers and not any(track.crosstalk for track in tracks)
    ):
        diarised: list[list[Spans]] = [[((track.start, track.end),)] for track in tracks]
    else:
        diarised = diarise_tracks(diariser, tracks, clip.speakers)

    recordings = []
    for track, voices in zip(tracks, diarised, strict=True):
        whole = whole_of(clip, track, tracks)
        if label_file:
            here = [voice for voice in labelled if voice.channel == track.channel]
            recordings += _from_labels(replace(whole, label_file=str(label_file)), here, voices)
        elif voices:
            recordings += [replace(whole, turns=turns) for turns in voices]
        else:
            recordings.append(replace(whole, problem=ONLY_CROSSTALK) if track.crosstalk else whole)
    if not recordings:
        raise UnusableAudio(f"{label_file} marks no speech in this channel and span")
    if sum(bool(recording.turns) for recording in recordings) < 2:
        return recordings
    numbers = itertools.count(1)
    return [replace(voice, voice=next(numbers)) if voice.turns else voice for voice in recordings]


def clip_tracks(clip: Clip, file: AudioFile) -> list[Track]:
    return find_tracks(file, clip.channel and clip.channel - 1, clip.start, clip.end)


def whole_of(clip: Clip, track: Track, tracks: Sequence[Track]) -> Recording:
    """It names no channel where there is none to choose."""
    channel = track.channel + 1 if clip.channel or track.channel or len(tracks) > 1 else None
    return Recording(clip.name, channel, track.start, track.end)


def voice_name(recording: Recording) -> str:
    """Such as "channel 2, voice 3 (Ana)". It is empty for all of a mono file."""
    channel = f"channel {recording.channel}" if recording.channel else ""
    voice = f"voice {recording.voice}" if recording.voice and recording.turns else ""
    name = ", ".join(filter(None, [channel, voice]))
    return f"{name} ({recording.label})".strip() if recording.label else name


def when(recording: Recording) -> str:
    return turns_text(recording.turns or ((recording.start, recording.end or 0),))


def turns_text(turns: Spans) -> str:
    listed = ", ".join(f"{clock(start)}-{clock(end)}" for start, end in turns[:LISTED_TURNS])
    more = f" and {len(turns) - LISTED_TURNS} more" if len(turns) > LISTED_TURNS else ""
    return f"{total_seconds(turns):.1f} s at {listed}{more}"


def clock(seconds: float) -> str:
    """[h:]m:s, as --start and --end take it."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    return (f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else f"{minutes}") + f":{tenths / 10:04.1f}"


def _labelled(clip: Clip, tracks: Sequence[Track]) -> tuple[Path | None, list[Voice]]:
    file = tracks[0].file
    if clip.speakers or isinstance(clip.audio, tuple) or clip.is_pipe:
        return None, []
    if not (found := Segmentations.beside(Path(clip.audio)).of(Path(clip.audio), file.channels)):
        return None, []
    label_file, voices = found
    # A label's channel doesn't depend on which one was asked for.
    live = [track.channel for track in (find_tracks(file) if clip.channel else tracks)]
    return label_file, place_voices(voices, label_file, file, live if len(live) > 1 else [tracks[0].channel])


def _from_labels(whole: Recording, labelled: Sequence[Voice], diarised: Sequence[Spans]) -> list[Recording]:
    """Where two labelled voices overlap, neither is used. Speech that names nobody is split as diarised."""
    recordings: list[Recording] = []
    for voice in labelled:
        others = merged(span for other in labelled if other is not voice for span in other.spans)
        free = np.reshape([0, *np.ravel(others), np.inf], (-1, 2))
        turns = _common(_common(voice.spans, free), [(whole.start, whole.end or np.inf)])
        parts = [_common(turns, spans) for spans in diarised] if len(diarised) > 1 else [turns]
        recordings += (replace(whole, turns=part, label=voice.label or None) for part in parts if part)
    return sorted(recordings, key=lambda recording: recording.turns or ())


def _common(spans: Spans, others: ArrayLike) -> Spans:
    inside = intersect_spans(np.reshape(spans, (-1, 2)), np.reshape(others, (-1, 2)))
    return merged(map(tuple, inside.round(3).tolist()))
