"""A system's features of the background: cut, copied at other speeds, degraded, and stored."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from twosec.arrays import Floats
from twosec.errors import UserError, first_reasons
from twosec.features.augment.channels import change_speed
from twosec.io.archive import Rows, write_index
from twosec.io.data.babble import BABBLE_SECONDS, babble_utterances
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import check_recordings, skipping
from twosec.io.tables import read_values, write_skipped, write_table
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.models.background import Label, Session
from twosec.progress import progress
from twosec.system.conditioning import cut, degraded, load_speech
from twosec.system.conf import SharedSettings, SystemSettings
from twosec.system.front_ends.base import FrontEnd, Speech
from twosec.system.stored_background import LABELS_SUFFIX, Shard, ShardWriter, StoredBackground

SETTINGS_FILE = "settings"


@dataclass(frozen=True)
class Extracted:
    sessions: int
    frames: int
    skipped: dict[str, str]


def write_training_features(
    settings: SystemSettings, data: DataDir, folder: Path, final: Path, jobs: Jobs
) -> Extracted:
    """A subfolder for each front end. The indexes point to `final`, where the folder will end up."""
    check_recordings(data.utterances)
    voices = babble_voices(data, settings.shared)
    results = jobs.map(
        _extract, data.split(jobs.count), "feats", settings=settings, voices=voices, folder=JOB_FOLDER
    )
    skipped = {key: reason for _, _, own in results for key, reason in own.items()}
    if not any(rows[0] for _, rows, _ in results):
        raise UserError(f"no background utterance can be used{first_reasons(skipped)}")
    for number in range(len(settings.front_ends)):
        (own := folder / _subfolder(number)).mkdir()
        index = {}
        for job, (paths, rows, _) in enumerate(results, 1):
            for suffix in (".npy", LABELS_SUFFIX):
                paths[number].with_suffix(suffix).replace(own / f"feats.{job}{suffix}")
            index[final / own.name / f"feats.{job}.npy"] = rows[number]
        write_index(own, index)
    write_table(folder / SETTINGS_FILE, _description(settings))
    write_skipped(folder, skipped)
    lengths = [last - first + 1 for _, rows, _ in results for first, last in rows[0].values()]
    return Extracted(len(lengths), sum(lengths), skipped)


def read_training_features(
    settings: SystemSettings, folder: Path, jobs: Jobs
) -> dict[FrontEnd, StoredBackground]:
    if not (folder / SETTINGS_FILE).exists() or read_values(folder / SETTINGS_FILE) != _description(settings):
        raise UserError(f"{folder} doesn't hold this system's features; run steps/compute_system_feats.py")
    backgrounds = {}
    for number, front_end in enumerate(settings.front_ends):
        paths = sorted(
            (folder / _subfolder(number)).glob("feats.*.npy"), key=lambda path: int(path.suffixes[0][1:])
        )
        backgrounds[front_end] = StoredBackground([*map(Shard, paths)], settings.shared.seed, jobs=jobs)
    return backgrounds


def babble_voices(data: DataDir, shared: SharedSettings) -> dict[str, Floats]:
    """By speaker."""
    if "babble" not in shared.augment.noise:
        return {}
    return {
        one.speaker: speech.samples[: BABBLE_SECONDS * speech.rate].copy()
        for one, speech in load_speech(babble_utterances(data, shared.seed), shared, {})
    }


def _subfolder(number: int) -> str:
    return f"front_end{number + 1}"


def _description(settings: SystemSettings) -> dict[str, str]:
    return {name: repr(text) for name, text in settings.feature_text().items()}


def _extract(
    data: DataDir, settings: SystemSettings, voices: Mapping[str, Floats], folder: Path
) -> tuple[list[Path], list[Rows], dict[str, str]]:
    shared, front_ends = settings.shared, settings.front_ends
    paths = [folder / f"{number}.npy" for number in range(len(front_ends))]
    skipped: dict[str, str] = {}
    with ExitStack() as stack:
        writers = [stack.enter_context(ShardWriter(path)) for path in paths]
        for person, utterances in progress(data.by_speaker().items(), "features"):
            others = [voice for speaker, voice in voices.items() if speaker != person]
            for utterance, speed, speech in _at_each_speed(utterances, shared, skipped):
                for label, version in _versions(utterance, speed, speech, shared, others):
                    label = label._replace(sex=data.genders.get(person, ""))
                    matrices = []
                    with skipping(Utterance(label.id, person, utterance.source), skipped):
                        matrices = [front_end.compute(version) for front_end in front_ends]
                    for writer, matrix in zip(writers, matrices, strict=False):
                        writer.add_session(Session(label, matrix))
    return paths, [writer.rows for writer in writers], skipped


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
    copies = range(0 if shared.augment.originals else 1, 1 + shared.augment.copies)
    for (place, piece), copy in itertools.product(pieces, copies):
        key = f"{utterance.id}-speed{speed:g}-cut{place}-copy{copy}"
        version = degraded(piece, shared, key, voices=voices) if copy else piece
        yield Label(key, speaker, utterance.speaker, utterance.id, copy), version
