"""Speakers as rows of the store's tables, and back."""

import hashlib
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from sqlite3 import Connection, DatabaseError

import numpy as np
import soundfile

from twosec.api.model import BANDS, Voiceprint
from twosec.api.results import Band, Recording, Speaker
from twosec.api.screened import Screened
from twosec.arrays import Floats, blocks
from twosec.features.augment.channels import HEADROOM
from twosec.features.vad.quality import Quality

# Each block has the tests prepared anew, so blocks are large.
BLOCK_VALUES = 2**24
_VECTOR = np.dtype("<f4")


def digest(screened: Screened) -> str:
    return hashlib.sha256(screened.samples.tobytes()).hexdigest()


def read_speakers(connection: Connection, name: str | None = None) -> list[Speaker]:
    """All of them, or the one of this name."""
    bands = bands_by_speaker(connection)
    totals = connection.execute(
        "SELECT speaker, count(*), sum(speech_seconds) FROM recordings WHERE speaker = coalesce(?, speaker) "
        "GROUP BY speaker ORDER BY speaker",
        [name],
    )
    return [Speaker(name, count, seconds, bands[name]) for name, count, seconds in totals]


def bands_by_speaker(connection: Connection) -> dict[str, list[Band]]:
    held = set(connection.execute("SELECT speaker, band FROM voiceprints"))
    return {name: [band for band in BANDS if (name, band) in held] for name, _ in sorted(held)}


def read_digests(connection: Connection, name: str) -> set[str]:
    return {key for (key,) in connection.execute("SELECT digest FROM recordings WHERE speaker = ?", [name])}


def read_speech(connection: Connection, name: str) -> dict[str, Screened]:
    """By digest."""
    rows = connection.execute("SELECT digest, description, flac FROM recordings WHERE speaker = ?", [name])
    try:
        return {
            key: Screened(_recording(text), *soundfile.read(io.BytesIO(flac), dtype="float32"))
            for key, text, flac in rows
        }
    except (ValueError, TypeError, KeyError, soundfile.SoundFileError):
        raise DatabaseError(f"the speech of {name} can't be read") from None


def read_vectors(connection: Connection, band: Band, names: Sequence[str], size: int) -> Iterator[Floats]:
    """[names, size], a block of rows at a time. The next block overwrites it."""
    vectors = np.empty((min(len(names), -(-BLOCK_VALUES // size)), size), np.float32)
    for block in blocks(len(names), len(vectors)):
        for row, name in enumerate(names[block]):
            query = "SELECT vector FROM voiceprints WHERE speaker = ? AND band = ?"
            (blob,) = connection.execute(query, [name, band]).fetchone()
            if len(blob) != size * _VECTOR.itemsize:
                raise DatabaseError(f"the voiceprint of {name} doesn't fit its model")
            vectors[row] = np.frombuffer(blob, _VECTOR)
        yield vectors[: block.stop - block.start]


def write_speaker(
    connection: Connection, name: str, speech: Mapping[str, Screened], voiceprint: Voiceprint
) -> None:
    delete_speaker(connection, name)
    for key, screened in speech.items():
        quality = screened.recording.quality
        assert quality is not None
        connection.execute(
            "INSERT INTO recordings VALUES (?, ?, ?, ?, ?)",
            [name, key, quality.speech_seconds, json.dumps(asdict(screened.recording)), _flac(screened)],
        )
    write_voiceprint(connection, name, voiceprint)


def write_voiceprint(connection: Connection, name: str, voiceprint: Voiceprint) -> None:
    connection.execute("DELETE FROM voiceprints WHERE speaker = ?", [name])
    for band, vector in voiceprint.items():
        connection.execute(
            "INSERT INTO voiceprints VALUES (?, ?, ?)", [name, band, vector.astype(_VECTOR).tobytes()]
        )


def delete_speaker(connection: Connection, name: str) -> None:
    connection.execute("DELETE FROM recordings WHERE speaker = ?", [name])
    connection.execute("DELETE FROM voiceprints WHERE speaker = ?", [name])


def _recording(text: str) -> Recording:
    fields = json.loads(text)
    return Recording(**fields | {"quality": Quality(**fields["quality"])})


def _flac(screened: Screened) -> bytes:
    file = io.BytesIO()
    loud = screened.samples * (HEADROOM / np.abs(screened.samples).max())
    soundfile.write(file, loud, screened.rate, "PCM_16", format="FLAC")
    return file.getvalue()
