"""What the API takes as audio: a file, a part of one, or samples. And the files that a folder stands for."""

import io
import math
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from twosec.errors import UnusableAudio, UserError
from twosec.io.audio import AudioFile, InPlace, decode, open_audio
from twosec.io.audio.finding import AUDIO_SUFFIXES, survey_folder
from twosec.io.audio.limits import MAX_CHANNELS, RATES
from twosec.io.folders import is_hidden

MAX_SPEAKERS = 100

AnyPath = str | os.PathLike[str]
Samples = tuple[ArrayLike, int]
"""[samples] or [samples, channels] at any scale, and their rate."""


@dataclass(frozen=True)
class Clip:
    """One channel of some audio, a span of it, or one of its voices."""

    audio: AnyPath | Samples
    channel: int | None = None
    """Counted from 1."""
    start: float = 0.0
    end: float | None = None
    """Seconds. An end past the last sample is cut."""
    voice: int | None = None
    """One of its voices, by the number that answers give it."""
    speakers: int | None = None
    """How many people speak in it, if that is known. A label file beside it then has no say."""

    def __post_init__(self) -> None:
        if self.channel is not None and self.channel < 1:
            raise UserError(f"channels are counted from 1, so there is no channel {self.channel}")
        if self.voice is not None and self.voice < 1:
            raise UserError(f"voices are counted from 1, so there is no voice {self.voice}")
        if self.speakers is not None and not 1 <= self.speakers <= MAX_SPEAKERS:
            raise UserError(f"the number of speakers is from 1 to {MAX_SPEAKERS}, not {self.speakers}")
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
                yield AudioFile(InPlace(sound), "it")
        elif not self.is_pipe:
            with open_audio(Path(self.audio)) as file:
                yield file
        else:  # it can't be read in stretches
            with Path(self.audio).open("rb") as pipe, tempfile.TemporaryFile(buffering=0) as spool:
                spool.writelines(iter(lambda: pipe.read(2**20), b""))
                with decode(spool, self.name) as file:
                    yield file


@dataclass(frozen=True)
class FoundClip(Clip):
    """One that a folder stands for. Whatever is wrong with it is its own problem, and stops no other."""

    @property
    def is_pipe(self) -> bool:
        return False

    @contextmanager
    def open(self) -> Iterator[AudioFile]:
        if os.path.isdir(self.name):  # noqa: PTH112  (Path.is_dir raises if the parent can't be entered)
            readable = os.access(self.name, os.R_OK | os.X_OK)
            raise UnusableAudio("it holds no audio" if readable else "it is a folder that can't be read")
        if os.path.exists(self.name) and not Path(self.name).is_file():  # noqa: PTH110
            raise UnusableAudio("it is a pipe or a device; name it by itself to read it")
        with open_audio(self.name) as file:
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
    """A folder stands for the audio in and below it, and for any file that could be audio."""
    clips: list[Clip] = []
    for clip in map(as_clip, audio):
        if not _is_folder(clip):
            clips.append(clip)
        else:
            clips += (_found(path, clip) for path in _files_in(clip.name))
    if not clips:
        raise UserError("no audio was given")
    return clips


def clips_by_speaker(folder: AnyPath | Clip) -> dict[str, list[Clip]]:
    """From a folder with one subfolder a speaker."""
    if not _is_folder(whole := as_clip(folder)):
        raise UserError(f"{whole.name} is not a folder with one subfolder a speaker")
    speakers: dict[str, list[Clip]] = {}
    for path, is_audio in _files_in(whole.name).items():
        speaker, *below = path.relative_to(whole.name).parts
        if below or path.is_dir():
            speakers.setdefault(speaker, []).append(_found(path, whole))
        elif is_audio:
            raise UserError(f"{path} belongs to no speaker: {whole.name} must hold one subfolder a speaker")
        else:
            import logging

            logging.getLogger(__name__).warning(f"left out {str(path)!r}: it is in no speaker's subfolder")
    for path in Path(whole.name).iterdir():
        if path.is_dir() and not is_hidden(path.name):
            speakers.setdefault(path.name, [_found(path, whole)])
    return dict(sorted(speakers.items()))


def _is_folder(clip: Clip) -> bool:
    return not isinstance(clip.audio, tuple) and Path(clip.audio).is_dir()


def _found(path: Path, folder: Clip) -> FoundClip:
    return FoundClip(path, folder.channel, folder.start, folder.end, folder.voice, folder.speakers)


def _files_in(folder: str) -> dict[Path, bool]:
    """In order, with whether each is surely audio. `SA1.WAV.wav` beside `SA1.WAV` is a converted copy."""
    survey = survey_folder(folder)
    audio = set(survey.audio)
    if not audio and not survey.doubtful:
        raise UserError(f"{folder} holds no audio files")
    originals = {path for path in audio if path.suffix.lower() in AUDIO_SUFFIXES}
    distinct = [
        path
        for path in audio
        if path.suffix.lower() not in AUDIO_SUFFIXES or path.with_suffix("") not in originals
    ]
    return {path: path in audio for path in sorted(distinct + survey.doubtful)}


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
