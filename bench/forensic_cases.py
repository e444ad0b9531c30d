"""The material of bench/forensic.py: mismatched recordings and interviews, made of LibriSpeech readers."""

from pathlib import Path

import numpy as np
import soundfile

from twosec.features.augment import channels
from twosec.features.augment.degradation import DegradationSettings, degrade
from twosec.features.framing import resample
from twosec.io.audio import write_audio
from twosec.seeds import rng_for

RATE, CALL_RATE = 16000, 8000
CALL = DegradationSettings(
    noise=("recorded",), snr=(10, 25), handset_db=3.5, telephone_band=True, codec=("gsm",)
)
ROOM = DegradationSettings(rt60=(0.2, 0.4), direct_db=(6, 14), noise=("pink",), snr=(25, 35))


def chapters(reader: Path) -> list[np.ndarray]:
    folders = sorted(path for path in reader.iterdir() if path.is_dir())
    return [
        np.concatenate(
            [soundfile.read(path, dtype="float32")[0] for path in sorted(folder.glob("*.flac"))[:12]]
        )
        for folder in folders
    ]


def save(path: Path, samples: np.ndarray, rate: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_audio(path, 0.5 * samples / np.abs(samples).max(), rate)


def write_clean_reference(readers: list[Path], folder: Path) -> None:
    """Four wideband recordings a reader, from their chapters in turn."""
    for reader in readers:
        read, rng = chapters(reader), rng_for(0, reader.name)
        for number in range(4):
            half = np.array_split(read[number % len(read)], 2)[number // len(read)]
            save(folder / reader.name / f"{number}.wav", half[: int(rng.uniform(4, 17) * RATE)], RATE)


def write_strangers(readers: list[Path], folder: Path) -> None:
    """A clean 8 kHz clip of each reader in clean/, and in limited/ the same within the telephone band."""
    for reader in readers:
        clip = resample(chapters(reader)[0][: 10 * RATE], RATE, CALL_RATE)
        save(folder / "clean" / f"{reader.name}.wav", clip, CALL_RATE)
        band = channels.butterworth("band", (300, 3400), 6, CALL_RATE)
        save(folder / "limited" / f"{reader.name}.wav", channels.apply_filter(clip, band), CALL_RATE)


def write_talks(
    reader: Path, officer: Path, caller: Path, noises: list[np.ndarray], folder: Path, seed: int
) -> dict[str, list[tuple[float, float]]]:
    """An interview and a mono call, from two chapters. Returns the reader's turns in each."""
    rng, read = rng_for(seed, reader.name), chapters(reader)
    voices = read[0][: 30 * RATE], chapters(officer)[0][: 15 * RATE]
    interview, interview_turns = _conversation(*voices, RATE, rng)
    save(folder / f"interview{reader.name}.wav", degrade(interview, RATE, ROOM, rng), RATE)
    sides = (
        degrade(
            resample(voice[: int(rng.uniform(8, 17) * RATE)], RATE, CALL_RATE),
            CALL_RATE,
            CALL,
            rng,
            (),
            noises,
        )
        for voice in (read[1], chapters(caller)[0])
    )
    call, call_turns = _conversation(*sides, CALL_RATE, rng)
    save(folder / f"call{reader.name}.wav", call, CALL_RATE)
    return {f"interview{reader.name}": interview_turns, f"call{reader.name}": call_turns}


def _conversation(
    voice: np.ndarray, other: np.ndarray, rate: int, rng: np.random.Generator
) -> tuple[np.ndarray, list[tuple[float, float]]]:
    """Turns of about four seconds, at equal levels; either may begin."""
    count, order = max(round(len(voice) / rate / 4), 2), rng.permutation(2)
    turns = [np.array_split(samples / samples.std(), count) for samples in (voice, other)]
    parts = [turns[who][number] for number in range(count) for who in order]
    edges = np.cumsum([0, *map(len, parts)]) / rate
    spans = np.column_stack([edges[:-1], edges[1:]])[order.argmin() :: 2]
    return np.concatenate(parts), [(start, end) for start, end in spans.tolist()]
