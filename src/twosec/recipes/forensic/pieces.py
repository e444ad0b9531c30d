"""The audio that is compared, as a data directory: each recording's speech, simulated and cut as planned."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats
from twosec.errors import counted
from twosec.features.vad.quality import measure_quality
from twosec.io.audio import write_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import PIECE_SECONDS
from twosec.io.data.utterance import Spans, Utterance, file_source
from twosec.io.data.utterance_audio import open_utterances, side_of, skipping
from twosec.io.formats.results import read_csv, write_csv
from twosec.io.formats.turns import merged, total_seconds
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.io.text import NOTES, write_lines
from twosec.pipeline.features import skipped_remark
from twosec.progress import progress
from twosec.recipes.forensic.acoustics import Acoustics, median_pitch_hz
from twosec.recipes.forensic.case import REFERENCE, Case
from twosec.recipes.forensic.matching import Matcher, Use
from twosec.seeds import rng_for
from twosec.system.screening import STRETCH_SECONDS, split_into_stretches

PIECES = "pieces.csv"
SHORTENED, SPLIT = "cut to the case's lengths", "split into pieces as long as the reference's"


class Piece(NamedTuple):
    id: str
    pairing: int
    side: str
    key: str
    """Its recording's."""
    simulated: str
    """What was done to it, in words."""
    seconds: float
    snr_db: float
    clipped: float
    pitch_hz: float

    @property
    def is_degraded(self) -> bool:
        return self.simulated not in ("", SHORTENED, SPLIT)


def used_spans(recording: Utterance) -> Spans:
    """Of a screened recording: all its speech, or five minutes spread over it."""
    if total_seconds(spans := recording.spans or ()) <= PIECE_SECONDS:
        return spans
    stretches = split_into_stretches(spans)[: int(PIECE_SECONDS / STRETCH_SECONDS) - 1]
    return merged(span for stretch in stretches for span in stretch)


def read_speech(
    recordings: Iterable[Utterance], skipped: dict[str, str]
) -> Iterator[tuple[str, Floats, int]]:
    """Each recording's key, its used spans joined, and their rate."""
    for recording, file in open_utterances(recordings, skipped):
        with skipping(recording, skipped):
            spans, channel = used_spans(recording), side_of(recording, file)
            yield (
                recording.id,
                np.concatenate([file.read(*span, channel).samples for span in spans]),
                file.rate,
            )


def match_conditions(case: Case, seed: int, out: OutputDir) -> str:
    """Write the pieces' audio, their data directory and pieces.csv, and return the summary."""
    recordings, skipped = case.data.utterances, dict[str, str]()
    acoustics = {
        key: Acoustics.measure(samples, rate) for key, samples, rate in read_speech(recordings, skipped)
    }
    uses: dict[str, list[Use]] = defaultdict(list)
    for use in Matcher(case, acoustics).uses():
        uses[use.key].append(use)

    (out.path / "wav").mkdir()
    pieces: list[Piece] = []
    for key, samples, rate in read_speech(progress(recordings, "matching"), skipped):
        made: dict[object, list[Piece]] = {}
        for use in uses[key]:
            if (treatment := (use.simulation, use.seconds, use.pieces)) not in made:
                name = f"{key}+{len(made) + 1}"
                made[treatment] = [*_write_pieces(samples, rate, use, acoustics[key], seed, out.path, name)]
            pieces += [piece._replace(pairing=use.pairing, side=use.side) for piece in made[treatment]]
    names = sorted({piece.id for piece in pieces})
    DataDir([Utterance(name, name, file_source(_audio_path(out.final, name))) for name in names]).write(
        out.path
    )
    write_csv(out.path / PIECES, Piece._fields, pieces)
    write_skipped(out.path, skipped)
    write_lines(out.path / NOTES, done := what_was_done(case, pieces))
    made_line = f"{counted(len(names), 'piece')} in {out.final}" + skipped_remark(skipped, out)
    return "\n".join([made_line, *done])


def read_pieces(folder: Path) -> list[Piece]:
    return [
        Piece(name, int(pairing), side, key, simulated, *(float(text or "nan") for text in measures))
        for name, pairing, side, key, simulated, *measures in map(dict.values, read_csv(folder / PIECES))
    ]


def what_was_done(case: Case, pieces: Sequence[Piece]) -> list[str]:
    """A sentence for each group of recordings that was changed."""
    groups: dict[tuple[int, str, bool], dict[str, str]] = defaultdict(dict)
    for piece in pieces:
        groups[piece.pairing, piece.side, case.role(piece.key) == REFERENCE][piece.key] = piece.simulated
    sentences = []
    for (pairing, side, is_reference), simulated in sorted(groups.items()):
        steps = Counter(step for text in simulated.values() for step in text.split(", ") if step)
        listed = (step if count == len(simulated) else f"{step} ({count})" for step, count in steps.items())
        names = [*map(case.name, groups[pairing, side, False])]
        subject = ", ".join(names) if len(names) < 4 else f"the {len(names)} {side} recordings"
        if is_reference:
            subject = f"the {len(simulated)} reference recordings that stand in for {subject}"
        if steps:
            sentences.append(f"To make conditions alike, this was done to {subject}: {', '.join(listed)}.")
    return list(dict.fromkeys(sentences))


def _write_pieces(
    samples: Floats, rate: int, use: Use, original: Acoustics, seed: int, folder: Path, name: str
) -> Iterator[Piece]:
    rng = rng_for(seed, "matching", use.key)
    samples, rate = use.simulation.apply(samples[: use.seconds * rate or None], rate, rng)
    steps = use.simulation.steps + [SHORTENED] * bool(use.seconds) + [SPLIT] * (use.pieces > 1)
    snr_db = measure_quality(samples, rate).snr_db if steps else original.snr_db
    measures = snr_db, original.clipped, median_pitch_hz(samples, rate)
    for number, part in enumerate(np.array_split(samples, use.pieces), 1):
        write_audio(_audio_path(folder, piece := f"{name}.{number}"), part, rate)
        yield Piece(piece, use.pairing, use.side, use.key, ", ".join(steps), len(part) / rate, *measures)


def _audio_path(folder: Path, piece: str) -> Path:
    return folder / "wav" / f"{piece}.wav"
