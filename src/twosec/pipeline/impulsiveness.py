"""McCulloch's alpha of audio files and of the utterances in data directories."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.features.augment.impulsiveness import estimate_alpha
from twosec.io.audio import open_audio
from twosec.io.data.utterance_audio import load_utterances
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.results import Result
from twosec.pipeline.noise_files import noise_files_in


def estimate_alphas(paths: Sequence[Path], source: str) -> tuple[list[Result], dict[str, str]]:
    """A row for each utterance, or channel of a file, and why any has none."""
    results = []
    skipped: dict[str, str] = {}
    for name, samples in (pair for path in paths for pair in _signals(path, skipped)):
        try:
            alpha = estimate_alpha(samples)
        except UnusableAudio as error:
            skipped[name] = str(error)
        else:
            results.append(
                Result("impulsiveness", "", name, "alpha", alpha, trials=len(samples), source=source)
            )
    if not results:
        raise UserError("no recording can be used; first, {}: {}".format(*min(skipped.items())))
    return results, skipped


def _signals(path: Path, skipped: dict[str, str]) -> Iterator[tuple[str, Floats]]:
    if (path / "wav.scp").exists():
        loaded = load_utterances(read_data_dir(path).utterances, skipped)
        yield from ((utterance.id, audio.samples) for utterance, audio in loaded)
        return
    for file in noise_files_in(path):
        name = str(file.relative_to(path) if path.is_dir() else file)
        try:
            with open_audio(file) as audio:
                channels = audio.read_channels().T
        except UnusableAudio as error:
            skipped[name] = str(error)
            continue
        for number, samples in enumerate(channels, 1):
            yield f"{name}, channel {number}" if len(channels) > 1 else name, samples
