"""What the API takes as audio: a file, a part of one, or samples. And the files that a folder stands for."""

import io
import math
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from twosec.errors import UserError
from twosec.io.audio import AUDIO_SUFFIXES, MAX_CHANNELS, RATES, AudioFile, audio_files, decode, open_audio

AnyPath = str | os.PathLike[str]
Samples = tuple[ArrayLike, int]
"""[samples] or [samples, channels] at any scale, and their rate."""


@dataclass(frozen=True)
class Clip:
    """One channel of some audio, or a span of it."""

    audio: AnyPath | Samples
    channel: int | None = None
    """Counted from 1."""
    start: float = 0.0
    end: float | None = None
    """Seconds. An end past the last sample is cut."""

    def __post_init__(self) -> None:
        if self.channel is not None and self.channel < 1:
            raise UserError(f"channels are counted from 1, so there is no channel {self.channel}")
        if not 0 <= self.start < (math.inf if self.end is None else self.end):
            raise UserError(f"a span runs from 0 s or later to a later end, not {self.start} to {self.end}")

    @property
    def name(self) -> str:
        return "samples" if isinstance(self.audio, tuple) else os.fspath(self.audio)

    @property
    def is_pipe(self) -> bool:
        return not isinstance(self.audio, tuple) and not Path(self.audio).is_file()

    @contextmanager
    def open(self) -> Iterator[AudioFile]:
        if isinstance(self.audio, tuple):
            with soundfile.SoundFile(_as_wav(*self.audio)) as sound:
                yield AudioFile(sound, "it")
        elif not self.is_pipe:
            with open_audio(Path(self.audio)) as file:
                yield file
        else:  # it can't be read in stretches
            with Path(self.audio).open("rb") as pipe, tempfile.TemporaryFile(buffering=0) as spool:
                spool.writelines(iter(lambda: pipe.read(2**20), b""))
                with decode(spool, self.name) as file:
                    yield file


Audio = AnyPath | Samples | Clip


def as_clip(audio: Audio) -> Clip:
    clip = audio if isinstance(audio, Clip) else Clip(audio)
    if not isinstance(clip.audio, str | os.PathLike) and not _are_samples(clip.audio):
        raise UserError(
            f"audio is a path, a Clip or (samples, integer rate), not this {type(clip.audio).__name__}"
        )
    if not isinstance(clip.audio, tuple) and not (clip.name and Path(clip.audio).exists()):
        raise UserError(f"there is no file or folder {clip.name}")
    return clip


def single_clip(audio: Audio) -> Clip:
    if _is_folder(clip := as_clip(audio)):
        raise UserError(f"{clip.name} is a folder; name one audio file")
    return clip


def all_clips(audio: Iterable[Audio]) -> list[Clip]:
    """A folder stands for the audio files in and below it."""
    clips: list[Clip] = []
    for clip in map(as_clip, audio):
        if not _is_folder(clip):
            clips.append(clip)
        elif files := _distinct_files(Path(clip.name)):
            clips += (replace(clip, audio=file) for file in files)
        else:
            raise UserError(f"{clip.name} holds no audio files ({', '.join(sorted(AUDIO_SUFFIXES))})")
    if not clips:
        raise UserError("no audio was given")
    return clips


def clips_by_speaker(folder: AnyPath | Clip) -> dict[str, list[Clip]]:
    """From a folder with one subfolder a speaker."""
    if not _is_folder(whole := as_clip(folder)):
        raise UserError(f"{whole.name} is not a folder with one subfolder a speaker")
    speakers: dict[str, list[Clip]] = {}
    for clip in all_clips([whole]):
        speaker, *below = Path(clip.name).relative_to(whole.name).parts
        if not below:
            raise UserError(
                f"{clip.name} belongs to no speaker: {whole.name} must hold one subfolder a speaker"
            )
        speakers.setdefault(speaker, []).append(clip)
    return speakers


def _is_folder(clip: Clip) -> bool:
    return not isinstance(clip.audio, tuple) and Path(clip.audio).is_dir()


def _distinct_files(folder: Path) -> list[Path]:
    """`SA1.WAV.wav` beside `SA1.WAV` is a converted copy."""
    files = dict.fromkeys(audio_files(folder))
    return [file for file in files if file.with_suffix("") not in files]


def _are_samples(audio: object) -> bool:
    return isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], int | np.integer)


def _as_wav(samples: ArrayLike, rate: int) -> io.BytesIO:
    """So that samples meet the same checks as a file does."""
    values = np.asarray(samples)
    if values.dtype.kind not in "fiu" or values.ndim not in (1, 2) or rate not in RATES:
        raise UserError(f"samples are real numbers, and their rate is from {RATES[0]} to {RATES[-1]} Hz")
    if values.ndim == 2 and not 0 < values.shape[1] <= MAX_CHANNELS:
        raise UserError(f"samples have the shape [samples] or [samples, channels], not {list(values.shape)}")
    full_scale = 1.0 if values.dtype.kind == "f" else float(np.iinfo(values.dtype).max)
    if values.dtype.itemsize == 8 and values.dtype.kind != "f":  # Python's integers have no full scale
        full_scale = 2.0**15
    wav = io.BytesIO()
    soundfile.write(wav, values.astype(np.float32) / full_scale, int(rate), "FLOAT", format="WAV")
    wav.seek(0)
    return wav
