"""The sides of a recording: one track for each different sound on its channels, and the voices of each."""

from collections.abc import Sequence

from twosec.errors import UnusableAudio
from twosec.io.audio import AudioFile
from twosec.io.audio.channels import ChannelComparison
from twosec.io.data.utterance import Spans
from twosec.system.diarisation import Diariser
from twosec.system.diarisation.crosstalk import Crosstalk
from twosec.system.diarisation.track import Track
from twosec.system.screening import split_into_stretches

COMPARED_STRETCHES = 100


def find_tracks(
    file: AudioFile, channel: int | None = None, start: float = 0.0, end: float | None = None
) -> list[Track]:
    """Of `channel`, counted from 0, or else of every channel that has a sound of its own."""
    if file.channels == 1:
        return [Track(file, 0, start, end)]
    stretches = split_into_stretches(((start, min(end or file.seconds, file.seconds)),))[:COMPARED_STRETCHES]
    comparison = ChannelComparison(
        (file.read_channels(*span) for stretch in stretches for span in stretch), file.rate
    )
    return [
        Track(file, side, start, end, Crosstalk.measure(comparison, side))
        for side in (comparison.distinct() if channel is None else [channel])
    ]


def diarise_tracks(diariser: Diariser, tracks: Sequence[Track], speakers: int | None) -> list[list[Spans]]:
    """The voices of each track. `speakers` counts those of all the tracks together."""
    if len(tracks) == 1:
        return [diariser.diarise(tracks[0], speakers)]
    found = [diariser.diarise(track) for track in tracks]
    if speakers in (None, sum(map(len, found))):
        return found
    assert speakers is not None
    if 1 < (speaking := sum(map(bool, found))) != speakers:
        raise UnusableAudio(
            f"it has speech on {speaking} channels, and how {speakers} speaker(s) are shared among them "
            "is unclear; choose a channel"
        )
    each = speakers if speaking == 1 else 1
    return [voices and diariser.diarise(track, each) for track, voices in zip(tracks, found, strict=True)]
