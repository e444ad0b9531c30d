"""What a case's reference supports: for each pairing, its calibrations and the recordings that they cover."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from twosec.evaluation.calibration import Calibration
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.text import NOTES, write_lines
from twosec.recipes.forensic.case import KNOWN, QUESTIONED, Case
from twosec.recipes.forensic.coverage import joins_men_and_women, uncovered
from twosec.recipes.forensic.overlap import matching_speakers, refuse_copies, sharing_a_greeting
from twosec.recipes.forensic.pairings import Pairing
from twosec.recipes.forensic.reference_population import (
    MIN_CALIBRATION_SPEAKERS,
    Trials,
    ValidatedCalibration,
)

LN_10 = math.log(10)
CALIBRATIONS = "calibrations.npz"

# More recordings of a candidate than this add little, and are treated as this many.
MAX_RECORDINGS = 4
LISTED_NAMES = 12
# A simulated condition is only near the real one, and calls share what it misses, so strangers score higher.
# So their ratios are raised to this power. Supervectors alone hear too much of the channel even for that.
SIMULATED_CALLS_POWER = 0.6

USELESS = "the reference's speakers can't be told apart in its condition; it needs longer or clearer speech"
NEEDS_NETWORK = (
    "it differs from the reference in band or noise; it needs a reference recorded as the calls were, or the "
    "network of `twosec setup`, with which a simulation can bridge that"
)
SHARED_AUDIO = (
    "part of it is the same audio as in another of the case's recordings, such as a greeting; it needs a "
    "label file that leaves that part out"
)
SHARED_CONDITION = (
    "the calls share a condition that makes even men and women alike; it needs a reference recorded with the "
    "same kind of room, device and line"
)


@dataclass(frozen=True, eq=False)
class Validation:
    """Of one pairing."""

    calibrations: dict[int, ValidatedCalibration]
    """By the number of a candidate's recordings. None if the reference is too small, or of no use."""
    refusals: dict[str, str]
    """By recording: why it gets no ratio, and what reference it needs. None if the reference is too small."""

    def count_for(self, recordings: int) -> int:
        """Which of the calibrations serves a candidate with so many recordings."""
        return max(count for count in self.calibrations if count <= recordings)

    @property
    def bounds(self) -> tuple[float, float]:
        """The log10 ratios that every calibration supports."""
        lower, upper = zip(*(calibration.bounds for calibration in self.calibrations.values()), strict=True)
        return max(lower) / LN_10, min(upper) / LN_10


def validate(case: Case, pairing: Pairing) -> Validation:
    population = pairing.population
    if not (most := min(population.max_recordings, MAX_RECORDINGS)):
        return Validation({}, {})
    refusals = {key: reason for side in pairing.sides for key, reason in uncovered(side).items()}
    refusals |= dict.fromkeys(sorted(sharing_a_greeting(case, pairing)), SHARED_AUDIO)
    counts: Sequence[int] = range(1, most + 1) if case.having(QUESTIONED) else [1]
    if known := case.having(KNOWN):
        counts = [min(max(len(set(known) - set(refusals)), 1), most)]
    has_simulated_calls = pairing.is_simulated and not known
    if has_simulated_calls and "network" not in population.sides[0].by_system:
        return _refusing_all(pairing, NEEDS_NETWORK)
    power = SIMULATED_CALLS_POWER if has_simulated_calls else 1
    every = (population.calibrate(count).tempered(power) for count in counts)
    calibrations = itertools.takewhile(lambda calibration: calibration.is_useful, every)
    if not (useful := dict(zip(counts, calibrations, strict=False))):
        return _refusing_all(pairing, USELESS)
    if not known:
        (side,) = pairing.sides
        if joins_men_and_women(side, useful[1].unbounded(population.scorer.score_pairs(side.case.vectors))):
            return _refusing_all(pairing, SHARED_CONDITION)
    return Validation(useful, refusals)


def _refusing_all(pairing: Pairing, reason: str) -> Validation:
    return Validation({}, {key: reason for side in pairing.sides for key in side.case.keys})


def calibrate_case(case: Case, pairings: Sequence[Pairing], folder: Path) -> str:
    """Write the validations, and the warnings that the report opens with. Returns the summary."""
    validations, lines, warnings = [], [], []
    for pairing in pairings:
        refuse_copies(case, pairing)
        validations.append(validation := validate(case, pairing))
        warnings += _warnings(case, pairing, validation)
        if validation.calibrations:
            lines.append(
                "the reference supports log10 ratios from {:.2f} to {:.2f}".format(*validation.bounds)
            )
    _save(validations, folder)
    write_lines(folder / NOTES, dict.fromkeys(warnings))
    return "\n".join(dict.fromkeys([*(lines or ["no likelihood ratios"]), *warnings]))


def _warnings(case: Case, pairing: Pairing, validation: Validation) -> list[str]:
    if not pairing.population.max_recordings:
        usable = np.count_nonzero(pairing.population.other_recordings)
        return [
            f"There are rankings and no likelihood ratios: they need {MIN_CALIBRATION_SPEAKERS} reference "
            f"speakers with two recordings, not {usable}."
        ]
    refusals = validation.refusals
    by_reason = {
        reason: [case.name(key) for key in refusals if refusals[key] == reason]
        for reason in refusals.values()
    }
    warnings = [
        f"No likelihood ratio is given for {_listed(names)}. For each, {reason}."
        if len(names) > 1
        else f"No likelihood ratio is given for {names[0]}: {reason}."
        for reason, names in by_reason.items()
    ]
    return warnings + [
        f"The reference speaker {speaker} sounds like {_listed(names)}. Listen: if it is the same person, "
        "take them out of the reference and run again."
        for speaker, names in (matching_speakers(case, pairing) if validation.calibrations else {}).items()
    ]


def _listed(names: Sequence[str]) -> str:
    more = len(names) - LISTED_NAMES
    return ", ".join(names[:LISTED_NAMES]) + f" and {more} more" * (more > 0)


def _save(validations: Sequence[Validation], folder: Path) -> None:
    arrays: dict[str, ArrayLike] = {"pairings": len(validations)}
    for number, validation in enumerate(validations):
        arrays[f"counts{number}"] = np.array([*validation.calibrations], int)
        arrays[f"refusals{number}"] = np.array([*validation.refusals.items()], str)
        for count, calibration in validation.calibrations.items():
            named = {"weights": calibration.fitted.weights, **calibration.validation._asdict()}
            arrays |= {f"{name}{number}_{count}": array for name, array in named.items()}
    save_arrays(folder / CALIBRATIONS, "calibrations", 2, arrays)


def read_validations(folder: Path) -> list[Validation]:
    arrays = load_arrays(folder / CALIBRATIONS, "calibrations", 2)

    def calibration(suffix: str) -> ValidatedCalibration:
        trials = Trials(*(arrays[name + suffix] for name in Trials._fields))
        return ValidatedCalibration(Calibration(arrays[f"weights{suffix}"]), trials)

    return [
        Validation(
            {count: calibration(f"{number}_{count}") for count in arrays[f"counts{number}"].tolist()},
            dict(arrays[f"refusals{number}"].tolist()),
        )
        for number in range(int(arrays["pairings"]))
    ]
