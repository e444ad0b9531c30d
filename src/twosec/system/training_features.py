"""A system's features of the background: cut, copied at other speeds, and degraded."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from twosec.arrays import Floats
from twosec.features.augment.channels import change_speed
from twosec.io.archive import Row
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import skipping
from twosec.models.background import Label
from twosec.progress import progress
from twosec.system.conditioning import cut, degraded, harshly_degraded, load_speech
from twosec.system.conf import SharedSettings, SystemSettings
from twosec.system.front_ends.base import Speech
from twosec.system.stored_features import archive_name


def background_rows(
    data: DataDir, skipped: dict[str, str], settings: SystemSettings, voices: Mapping[str, Floats]
) -> Iterator[Row]:
    """Each session, in the archive of each front end. `voices` make the babble of degraded copies."""
    shared, front_ends = settings.shared, settings.front_ends
    for person, utterances in progress(data.by_speaker().items(), "features"):
        others = [voice for speaker, voice in voices.items() if speaker != person]
        for utterance, speed, speech in _at_each_speed(utterances, shared, skipped):
            for label, version in _versions(utterance, speed, speech, shared, others):
                label = label._replace(sex=data.genders.get(person, ""))
                with skipping(Utterance(label.id, person, utterance.source), skipped):
                    matrices = [front_end.compute(version) for front_end in front_ends]
                    for number, matrix in enumerate(matrices):
                        yield Row(label.id, matrix, archive_name(number), label)


def _at_each_speed(
    utterances: Sequence[Utterance], shared: SharedSettings, skipped: dict[str, str]
) -> Iterator[tuple[Utterance, float, Speech]]:
    """A speaker's sessions must stand together, so the audio is read again for each speed."""
    for utterance, speech in load_speech(utterances, shared, skipped, everything=True):
        yield utterance, 1.0, speech
    for speed in shared.augment.speaker_speeds:
        for utterance, speech in load_speech(utterances, shared, skipped, everything=True):
            yield utterance, speed, Speech(change_speed(speech.samples, speech.rate, speed), speech.rate)


def _versions(
    utterance: Utterance, speed: float, speech: Speech, shared: SharedSettings, voices: Sequence[Floats]
) -> Iterator[tuple[Label, Speech]]:
    # An id has no spaces, so this speaker's name can't be that of a real one.
    speaker = utterance.speaker if speed == 1 else f"{utterance.speaker} at {speed:g}"
    pieces = enumerate(cut(speech, shared.augment.cut_seconds))
    augment = shared.augment
    copies = range(0 if augment.originals else 1, 1 + augment.copies + augment.harsh_copies)
    for (place, piece), copy in itertools.product(pieces, copies):
        key = f"{utterance.id}-speed{speed:g}-cut{place}-copy{copy}"
        if copy > augment.copies:
            version = harshly_degraded(piece, shared, key)
        else:
            version = degraded(piece, shared, key, voices=voices) if copy else piece
        yield Label(key, speaker, utterance.speaker, utterance.id, copy), version
