"""The speakers, tests and noises of Lima and Coelho's experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError, suggestion
from twosec.features.augment.channels import HEADROOM, TELEPHONE_RATE, limit
from twosec.features.augment.degradation import DegradationSettings
from twosec.features.framing import resample
from twosec.io.audio import write_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.data.utterance_audio import check_recordings, load_utterances
from twosec.io.output import OutputDir
from twosec.io.tables import speaker_id, write_skipped
from twosec.io.text import NOTES, write_lines
from twosec.pipeline.degradation import write_noise
from twosec.pipeline.noise_files import noise_files_in, noise_pieces, read_noise
from twosec.seeds import rng_for
from twosec.settings import Settings, option

SEXES = {"m": 6, "f": 4}
UBM_SPEAKERS = 20
PAPER_NOISES = ("f16", "factory1")
HEADLINE_SECONDS = 2.0

GENERATED_NOISES = {"steady": "coloured", "knocking": "machine"}
GENERATED_SECONDS = 60


@dataclass(frozen=True)
class PaperSetting(Settings):
    lengths: tuple[float, ...] = option((25.0, 10.0, 5.0, 2.0, 1.0), "of the tests, s", minimum=0.2)
    background_speakers: int = option(0, "speakers in the background; 0 for all", minimum=0)
    seed: int = option(0, "fixes the choice of speakers")

    def check(self) -> None:
        if not self.lengths or len(set(self.lengths)) < len(self.lengths):
            raise UserError("--lengths takes one length or more, each once")


def choose_training_data(background: DataDir, settings: PaperSetting) -> tuple[DataDir, DataDir]:
    """The robust system's background, and the paper's 20 speakers, who are the first of the same order."""
    speakers = background.by_speaker()
    order = _shuffled(list(speakers), settings.seed)
    wide, narrow = (
        background.having(utterance for speaker in order[:count] for utterance in speakers[speaker])
        for count in (settings.background_speakers or None, UBM_SPEAKERS)
    )
    return wide, narrow


def cut_tests(others: DataDir, sexes: Mapping[str, str], settings: PaperSetting, out: OutputDir) -> DataDir:
    """Join each chosen speaker's recordings in a file in `out`, and cut that up once for each length."""
    check_recordings(others.utterances)
    speakers, places, tests = others.by_speaker(), dict(SEXES), []
    skipped: dict[str, str] = {}
    (out.path / "wav").mkdir()
    for speaker in _shuffled(list(speakers), settings.seed):
        if not places.get(sexes.get(speaker, "")):
            continue
        samples = _joined_recordings(speakers[speaker], skipped)
        if (seconds := len(samples) / TELEPHONE_RATE) < max(settings.lengths):
            continue
        places[sexes[speaker]] -= 1
        write_audio(out.path / "wav" / f"{speaker}.wav", limit(samples), TELEPHONE_RATE)
        source = file_source(out.final / "wav" / f"{speaker}.wav")
        tests += [
            Utterance(
                f"{speaker}-{length:g}s-{n:04d}", speaker, source, speaker, n * length, (n + 1) * length
            )
            for length in settings.lengths
            for n in range(int(seconds / length))
        ]
    if any(places.values()):
        raise UserError(
            f"fewer than {SEXES['m']} men and {SEXES['f']} women have {max(settings.lengths):g} s of speech "
            "in other chapters; shorten --lengths, or check that the corpus has its SPEAKERS.TXT"
        )
    write_skipped(out.path, skipped)
    return DataDir(tests, {utterance.speaker: sexes[utterance.speaker] for utterance in tests})


def sweep_tests(tests: DataDir) -> DataDir:
    """Those of the length nearest to two seconds."""
    lengths = [round((utterance.end or 0) - utterance.start, 6) for utterance in tests.utterances]
    nearest = headline_length(lengths)
    return tests.having(
        utterance for utterance, length in zip(tests.utterances, lengths, strict=True) if length == nearest
    )


def headline_length(lengths: Sequence[float]) -> float:
    return min(lengths, key=lambda length: (abs(length - HEADLINE_SECONDS), length))


def copy_noises(folder: Path, wanted: Sequence[str], out: Path) -> list[str]:
    """Up to five minutes of the named recordings, or else of the paper's two if they are there, or of all."""
    files: dict[str, list[Path]] = {}
    for path in noise_files_in(folder):
        files.setdefault(speaker_id(path.stem.lower()), []).append(path)
    names = [speaker_id(name.lower()) for name in wanted] or list(
        PAPER_NOISES if files.keys() >= set(PAPER_NOISES) else files
    )
    for name in names:
        if name not in files:
            raise UserError(f"--noises: {folder} has no audio file called {name}" + suggestion(name, files))
        if len(files[name]) > 1:
            raise UserError(f"{files[name][0]} and {files[name][1]} are both called {name}; rename one")
        samples, rate = read_noise(noise_pieces(files[name][0])[0])
        write_audio(out / f"{name}.wav", samples * (HEADROOM / abs(samples).max()), rate)
    return names


def generate_noises(wanted: Sequence[str], seed: int, out: Path) -> list[str]:
    if wanted:
        raise UserError("--noises names files in --noise-dir; give that folder too")
    for name, kind in GENERATED_NOISES.items():
        settings = DegradationSettings(noise=(kind,))
        write_noise(out / f"{name}.wav", settings, GENERATED_SECONDS, TELEPHONE_RATE, seed, {})
    note = "The noises are generated, of kinds that `robust` trains on; --noise-dir gives real ones."
    write_lines(out / NOTES, [note])
    return list(GENERATED_NOISES)


def _shuffled(speakers: list[str], seed: int) -> list[str]:
    return sorted(speakers, key=lambda speaker: rng_for(seed, "paper", speaker).random())


def _joined_recordings(utterances: Sequence[Utterance], skipped: dict[str, str]) -> Floats:
    """The whole of each recording that these utterances lie in, at 8 kHz."""
    whole = {utterance.source: replace(utterance, start=0.0, end=None) for utterance in utterances}
    pieces = [resample(*audio, TELEPHONE_RATE) for _, audio in load_utterances(whole.values(), skipped)]
    return np.concatenate([np.empty(0, np.float32), *pieces])
