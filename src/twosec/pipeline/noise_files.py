"""A folder of noise recordings, of any size: a piece is read only when it is drawn."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.features.framing import resample
from twosec.io.audio import Audio, audio_files, open_audio, read_audio
from twosec.io.data.long_audio import pieces
from twosec.io.data.utterance import Utterance
from twosec.progress import progress

Piece = tuple[Path, float, float | None]


def noise_files_in(path: Path | str) -> list[Path]:
    """A folder's audio files, or the one file."""
    path = Path(path)
    files = audio_files(path) if path.is_dir() else [path]
    if not files:
        raise UserError(f"{path} holds no audio files; give a folder of noise recordings")
    return files


def noise_pieces(path: Path | str) -> list[Piece]:
    """Those of a file's first channel that aren't digital silence."""
    path = Path(path)
    try:
        with open_audio(path) as audio:
            parts = pieces(Utterance("", "", ""), audio)
            sounding = [part for part in parts if _varies(audio.read(part.start, part.end, channel=0))]
        if not sounding:
            raise UnusableAudio("it is digital silence")
    except UnusableAudio as error:
        raise UserError(f"{path} can't serve as noise: {error}; remove it") from None
    return [(path, part.start, part.end) for part in sounding]


def all_noise_pieces(files: Sequence[Path]) -> list[Piece]:
    return [piece for path in progress(files, "noises") for piece in noise_pieces(path)]


@functools.lru_cache(maxsize=8)
def read_noise(piece: Piece, rate: int = 0) -> Audio:
    """A `rate` of 0 keeps its own."""
    audio = read_audio(piece[0], 0, *piece[1:])
    return Audio(resample(*audio, rate), rate) if rate else audio


@dataclass(frozen=True)
class Noises(Sequence[Floats]):
    pieces: Sequence[Piece]
    rate: int

    def __len__(self) -> int:
        return len(self.pieces)

    def __getitem__(self, number: Any) -> Any:
        return read_noise(self.pieces[number], self.rate).samples


def _varies(audio: Audio) -> bool:
    return bool(audio.samples.min() < audio.samples.max())
