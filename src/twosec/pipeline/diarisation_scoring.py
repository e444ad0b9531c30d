"""Scoring RTTM files against reference ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from twosec.errors import UserError
from twosec.evaluation.diarisation import DiarisationErrors, diarisation_errors
from twosec.io.folders import visible_files
from twosec.io.formats.results import write_csv
from twosec.io.formats.turns import Turns, read_rttm_turns
from twosec.io.output import OutputDir
from twosec.settings import Settings, option

TABLE = "der.csv"


@dataclass(frozen=True)
class DerSettings(Settings):
    collar: float = option(
        0.25, "seconds left unscored on each side of a reference boundary", minimum=0, maximum=10
    )
    skip_overlap: bool = option(False, "leave out the times when several people speak")


def score_diarisation(reference: Path, hypothesis: Path, settings: DerSettings, out: OutputDir) -> str:
    """Write der.csv, and return the summary line. A recording that has no hypothesis is all missed."""
    truth, guesses = _read_turns(reference), _read_turns(hypothesis)
    if not truth.keys() & guesses.keys():
        raise UserError(
            f"{reference} and {hypothesis} have no recording in common; an RTTM's second field names it"
        )
    errors = {
        name: diarisation_errors(
            [*turns.values()], [*guesses.get(name, {}).values()], settings.collar, settings.skip_overlap
        )
        for name, turns in sorted(truth.items())
    }
    total = DiarisationErrors(*np.sum([*errors.values()], axis=0).tolist())
    if not total.speech:
        raise UserError(f"none of the speech in {reference} is scored; lower --collar")
    counts = {name: (len(truth[name]), len(guesses.get(name, {}))) for name in errors}
    header = ["recording", "der", "missed", "false_alarm", "confusion", "seconds", "speakers", "found"]
    rows = [(name, *_percentages(errors[name]), errors[name].speech, *counts[name]) for name in errors]
    write_csv(out.path / TABLE, header, [*rows, ("all", *_percentages(total), total.speech, "", "")])

    counted = np.mean([speakers == found for speakers, found in counts.values()])
    summary = "DER {:.2f} % (missed {:.2f}, false alarm {:.2f}, confusion {:.2f})".format(
        *_percentages(total)
    )
    summary += f" in {len(errors)} recordings, speakers counted rightly in {100 * counted:.0f} %"
    for names, remark in (
        (truth.keys() - guesses.keys(), "with no hypothesis, and so all missed"),
        (guesses.keys() - truth.keys(), "with no reference, and so not scored"),
    ):
        summary += f"; {len(names)} {remark}, such as {min(names)}" if names else ""
    return f"{summary}; see {out.final / TABLE}"


def _percentages(errors: DiarisationErrors) -> Iterator[float]:
    for seconds in (errors.wrong, errors.missed, errors.false_alarm, errors.confusion):
        yield 100 * seconds / errors.speech if errors.speech else np.nan


def _read_turns(path: Path) -> dict[str, Turns]:
    """From one file, or from those of a folder that end in .rttm or are called rttm."""
    files = (
        [file for file in visible_files(path) if f".{file.name}".lower().endswith(".rttm")]
        if path.is_dir()
        else [path]
    )
    by_recording: dict[str, Turns] = {}
    for file in files:
        for name, turns in read_rttm_turns(file).items():
            if by_recording.setdefault(name, turns) is not turns:
                raise UserError(f"{file} has turns of {name}, and so has another file in {path}; keep one")
    if not by_recording:
        raise UserError(f"{path} holds no RTTM turns")
    return by_recording
