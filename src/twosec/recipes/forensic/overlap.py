"""What stands twice in a case: a recording or speaker of it in the reference, or a greeting in two calls."""

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.evaluation.calibration import fit_calibration
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.copies import diverge, own_frames, soundprint
from twosec.features.framing import resample
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.pairings import Pairing
from twosec.recipes.forensic.pieces import read_speech
from twosec.recipes.forensic.preparation import copy_message

# Two takes of one sentence correlate at under 0.3, and a copy that went through GSM at over 0.7.
COPY_CORRELATION = 0.5
EXCERPT_SECONDS, EXCERPTS = 2, 3
# A name is only a prompt to listen, so one in every few cases may be a stranger's.
LEAST_RATIO_TO_NAME, RATIO_PER_COMPARISON = 10, 0.75


def refuse_copies(case: Case, pairing: Pairing) -> None:
    """A copy may have been cut, resampled or coded again. It is sought in the most alike recording."""
    by_key = {recording.id: recording for recording in case.data.utterances}
    for side in (side for side in pairing.sides if side.reference.pieces):
        scores = pairing.population.scorer.score(side.reference.vectors, side.case.vectors)
        for key, nearest in zip(side.case.keys, scores.argmax(axis=0), strict=True):
            other = side.reference.keys[nearest]
            sounds = read_speech([by_key[key], by_key[other]], {})
            if shares_audio(*(resample(samples, rate, TELEPHONE_RATE) for _, samples, rate in sounds)):
                raise UserError(copy_message(case.name(other), case.name(key)))


def shares_audio(first: Floats, second: Floats) -> bool:
    """Whether any of a few excerpts of the shorter has its waveform somewhere in the longer."""
    from scipy.signal import correlate

    # Differences flatten the spectrum, or else one loud harmonic could match by chance.
    short, long = sorted((np.diff(samples.astype(np.float64)) for samples in (first, second)), key=len)
    length = min(EXCERPT_SECONDS * TELEPHONE_RATE, len(short))
    totals = np.r_[0, np.cumsum(long**2)]
    energies = np.maximum(totals[length:] - totals[:-length], 1e-9 * totals[-1])
    for start in np.linspace(0, len(short) - length, EXCERPTS).astype(int):
        excerpt = short[start : start + length]
        products = correlate(long, excerpt, "valid", "fft")
        if (products**2 > COPY_CORRELATION**2 * energies * (excerpt @ excerpt)).any() and excerpt.any():
            return True
    return False


def sharing_a_greeting(case: Case, pairing: Pairing) -> set[str]:
    """The case's recordings that have some audio in common with the one most like them, and go on apart."""
    models, tests = pairing.sides[0].case, pairing.sides[-1].case
    keys, found = {*models.keys, *tests.keys}, set[str]()
    sounds = read_speech((recording for recording in case.data.utterances if recording.id in keys), {})
    prints = {key: soundprint(samples, rate) for key, samples, rate in sounds}
    scores = pairing.population.scorer.score(models.vectors, tests.vectors)
    scores[np.equal.outer(models.keys, tests.keys)] = -np.inf
    by_row, by_column = enumerate(scores.argmax(axis=1)), enumerate(scores.argmax(axis=0))
    for row, column in {*by_row, *((row, column) for column, row in by_column)}:
        pair = models.keys[row], tests.keys[column]
        if (own := own_frames(*map(prints.__getitem__, pair))) and diverge(*own):
            found.update(pair)
    return found


def matching_speakers(case: Case, pairing: Pairing) -> dict[str, list[str]]:
    """The reference speakers who sound like a case recording beyond chance, each with those recordings."""
    population, found = pairing.population, dict[str, list[str]]()
    trials = population.trials(population.max_recordings)
    calibration, models = fit_calibration([trials.values], trials.is_target), population.sides[0]
    comparisons = sum(len(side.case.keys) for side in pairing.sides) * len(np.unique(models.speakers))
    least = np.log(max(LEAST_RATIO_TO_NAME, RATIO_PER_COMPARISON * comparisons))
    for speaker in np.unique(models.speakers):
        scorer, members = population.scorer_without([speaker]), models.speakers == speaker
        name = case.reference_speaker(pairing.sides[0].reference.keys[members.argmax()])
        for side in pairing.sides:
            llrs = calibration.apply([scorer.score(models[members], side.case.vectors).mean(axis=0)])
            if alike := [
                case.name(key) for key, llr in zip(side.case.keys, llrs, strict=True) if llr > least
            ]:
                found.setdefault(name, []).extend(alike)
    return found
