"""Which of a case's recordings the validation covers, after any simulation.

Strangers who differ from the reference in the same way score as if they were one speaker. So a recording is
set against its stand-ins by its length, noise, clipping and pitch, and by its vectors, which also show what
those measures miss.
"""

import numpy as np

from twosec.arrays import Floats
from twosec.recipes.forensic.pairings import Side
from twosec.recipes.forensic.pieces import Piece

# How far outside all of the reference a recording may lie.
LENGTH_FACTOR, SNR_MARGIN_DB, CLIPPED_MARGIN = 2.0, 6.0, 0.02
# Distances are in standard deviations of the reference. The limit for the median of n recordings is
# SHARED_DISTANCE + CHANCE_DISTANCE / sqrt(n).
SHARED_DISTANCE, CHANCE_DISTANCE = 1.5, 3.0
SEMITONES_PER_DEVIATION = 1.5
# Past these, a lower or higher pitch says no more of a speaker's sex.
TELLING_PITCH_HZ = (110, 200)
MEN_BELOW_HZ, WOMEN_ABOVE_HZ = 140, 185
# One or two speakers who are like a recording don't make a population.
NEAR_SPEAKERS = 3


def uncovered(side: Side) -> dict[str, str]:
    """By recording: how it is unlike the reference, and what reference it needs."""
    recordings, reference = side.case.firsts, side.reference.firsts
    usual_pitch = _pitch_range(side)
    pitches = np.array([piece.pitch_hz for piece in recordings]).clip(*TELLING_PITCH_HZ)
    semitones = np.nan_to_num(
        12 * np.abs(np.log2(pitches / pitches.clip(*usual_pitch).clip(*TELLING_PITCH_HZ)))
    )
    by_pitch, by_vector = semitones / SEMITONES_PER_DEVIATION, vector_distances(side)
    distances = by_pitch + by_vector
    all_differ = np.median(distances) > _limit(len(distances))
    reasons = {}
    for piece, distance, pitch_share in zip(recordings, distances, by_pitch, strict=True):
        if reason := _quality_fault(piece, reference):
            reasons[piece.key] = reason
        elif distance > _limit(1) and pitch_share > _limit(1) / 2:
            reasons[piece.key] = (
                "its pitch is unlike that of the reference's speakers ({:.0f} to {:.0f} Hz); "
                "it needs a reference of the same sex and age".format(*usual_pitch)
            )
        elif distance > _limit(1) or all_differ:
            reasons[piece.key] = (
                "its vector is unlike those of the reference; it needs a reference of the same sex and "
                "language, recorded with the same kind of room, device and line"
            )
    return reasons


def joins_men_and_women(side: Side, llrs: Floats) -> bool:
    """Whether calls of low and of high pitch mostly seem one speaker's, by their [calls, calls] log ratios.

    Then the calls share something that the reference lacks.
    """
    pitches = np.array([piece.pitch_hz for piece in side.case.firsts])
    low, high = pitches < MEN_BELOW_HZ, pitches > WOMEN_ABOVE_HZ
    return bool(min(low.sum(), high.sum()) > 1 and np.median(llrs[np.ix_(low, high)]) > 0)


def vector_distances(side: Side) -> Floats:
    """[recordings]: how much less each is like the reference than its own are, by the most doubtful system.

    Likeness is the cosine with all the speakers, and with the nearest few. Noise that swamps every voice
    can also make a recording too like all of them, which counts half.
    """
    case, reference = side.case.vectors, side.reference.vectors
    is_member = reference.speakers[:, None] == np.unique(reference.speakers)
    distances = []
    for name, vectors in reference.by_system.items():
        centres = vectors.T @ (is_member / is_member.sum(axis=0))
        usual = _likeness((vectors @ centres)[~is_member].reshape(len(vectors), -1))
        found = case.by_recording(_likeness(case.by_system[name] @ centres))
        shortfalls = (usual.mean(axis=0) - found) / usual.std(axis=0)
        distances += [shortfalls.mean(axis=1), -shortfalls[:, 0] / 2]
    return np.asarray(np.max(distances, axis=0).clip(min=0))


def _likeness(cosines: Floats) -> Floats:
    """[n, speakers] to [n, 2]."""
    return np.column_stack([cosines.mean(axis=1), np.sort(cosines)[:, -NEAR_SPEAKERS:].mean(axis=1)])


def _limit(recordings: int) -> float:
    return float(SHARED_DISTANCE + CHANCE_DISTANCE / recordings**0.5)


def _pitch_range(side: Side) -> tuple[float, float]:
    pitches = np.array([piece.pitch_hz for piece in side.reference.pieces])
    speakers, is_voiced = side.reference.vectors.speakers, np.isfinite(pitches)
    medians = sorted(np.median(pitches[is_voiced & (speakers == name)]) for name in set(speakers[is_voiced]))
    if len(medians) < 2 * NEAR_SPEAKERS:
        return 0, np.inf
    return float(medians[NEAR_SPEAKERS - 1]), float(medians[-NEAR_SPEAKERS])


def _quality_fault(piece: Piece, reference: list[Piece]) -> str:
    if all(LENGTH_FACTOR * piece.seconds < other.seconds for other in reference):
        return f"it is far shorter than the reference; it needs recordings of about {piece.seconds:.0f} s"
    if all(piece.snr_db + SNR_MARGIN_DB < other.snr_db for other in reference):
        return f"it is far noisier than the reference; it needs recordings at an SNR of {piece.snr_db:.0f} dB"
    if all(piece.clipped - CLIPPED_MARGIN > other.clipped for other in reference):
        return "it is clipped, and the reference is not; it needs recordings that are clipped as much"
    return ""
