"""Pitch and voicing every 10 ms, from low male speech to soprano."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Ints, blocks
from twosec.errors import UserError
from twosec.features.framing import cut_frames, resample
from twosec.features.pitch.candidates import CANDIDATES, RATE, Candidates, find_candidates
from twosec.settings import Settings, option

FRAME_RATE = 100

_SHIFT = RATE // FRAME_RATE
_PERIODS = 3
# The costs of a path, in units of periodicity: Boersma's (1993), as Praat sets them.
_OCTAVE_JUMP_COST = 0.35
_VOICING_CHANGE_COST = 0.14
_HORIZON = 6
_BLOCK_FRAMES = 4096
_SUSTAINED_FRAMES = 5


@dataclass(frozen=True)
class PitchSettings(Settings):
    min_f0: float = option(60.0, "lowest pitch, Hz", minimum=30)
    max_f0: float = option(1100.0, "highest pitch, Hz", maximum=1300)
    voicing_threshold: float = option(0.43, "periodicity that voicing needs", minimum=0, maximum=1)
    silence_db: float = option(35.0, "frames this far below the loudest sound are unvoiced", minimum=0)

    def check(self) -> None:
        if self.min_f0 >= self.max_f0:
            raise UserError(f"--min-f0 ({self.min_f0:g}) must be below --max-f0 ({self.max_f0:g})")


@dataclass(frozen=True)
class PitchTrack:
    """`f0` in Hz and `periodicity` in [0, 1], each [frames]. Both are 0 where there is no voicing."""

    f0: Floats
    periodicity: Floats

    @property
    def voiced(self) -> Bools:
        return self.f0 > 0

    def at(self, seconds: Floats) -> "PitchTrack":
        """The track at other times. The nearest frame decides voicing; pitch is interpolated."""
        position = np.clip(seconds * FRAME_RATE, 0, len(self.f0) - 1)
        near = np.rint(position).astype(np.intp)
        far = near + np.sign(position - near).astype(np.intp)
        step = self.f0[far] - self.f0[near]
        glides = np.abs(step) < 0.2 * self.f0[near]
        f0 = self.f0[near] + glides * step * np.abs(position - near)
        return PitchTrack(f0.astype(np.float32), self.periodicity[near])


def track_pitch(samples: Floats, rate: int, settings: PitchSettings) -> PitchTrack:
    """Frame t is centred on t / FRAME_RATE seconds."""
    count = len(samples) * FRAME_RATE // rate + 1
    f0, periodicity = np.zeros((2, count), np.float32)
    low = resample(np.asarray(samples, np.float32), rate, RATE)
    if len(low) < _SHIFT:
        return PitchTrack(f0, periodicity)
    low = low - low.mean()
    length = round(_PERIODS * RATE / settings.min_f0)
    audible = np.flatnonzero(_is_audible(low, count, settings.silence_db))
    for block in blocks(len(audible), _BLOCK_FRAMES):
        first = max(block.start - _HORIZON, 0)
        frames = audible[first : block.stop + _HORIZON]
        candidates = find_candidates(
            _cut_inside(low, frames * _SHIFT - length // 2, length), settings.min_f0, settings.max_f0
        )
        choice = _best_path(candidates, np.diff(frames) == 1, settings.voicing_threshold)
        in_block = np.arange(block.start, block.stop) - first
        voiced = in_block[choice[in_block] < CANDIDATES]
        f0[frames[voiced]] = np.exp2(candidates.log2_f0[choice[voiced], voiced])
        periodicity[frames[voiced]] = candidates.periodicity[choice[voiced], voiced]
    return PitchTrack(f0, periodicity)


def _cut_inside(samples: Floats, starts: Ints, length: int) -> Floats:
    """[frames, length]. A frame that would cross an end slides inwards: a mirror would break the period."""
    return cut_frames(samples, np.clip(starts, 0, max(len(samples) - length, 0)), length)


def _is_audible(low: Floats, count: int, silence_db: float) -> Bools:
    """[count]: whether the 20 ms round each frame are within `silence_db` of the loudest sustained sound."""
    whole = min(len(low) // _SHIFT, count)
    hops = low[: whole * _SHIFT].reshape(whole, _SHIFT)
    energy = np.einsum("ij,ij->i", hops, hops)[np.clip(np.arange(-1, count), 0, whole - 1)]
    energy = energy[:-1] + energy[1:]
    # A click must not set the scale.
    sustained = energy
    for _ in range(min(_SUSTAINED_FRAMES, count) - 1):
        sustained = np.minimum(sustained[:-1], sustained[1:])
    return np.asarray(energy > sustained.max() * 10 ** (-silence_db / 10))


def _best_path(candidates: Candidates, adjacent: Bools, unvoiced_merit: float) -> Ints:
    """[frames]: the candidate on the best path, or CANDIDATES for unvoiced.

    This is Viterbi's search, with each frame seeing _HORIZON frames either way. All frames then take
    their steps at once, so the loop is as long as the horizon and not as the recording.
    """
    pitch, frames = candidates.log2_f0, candidates.merit.shape[1]
    merit = np.vstack([candidates.merit, np.full(frames, unvoiced_merit, np.float32)])
    cost = np.full((CANDIDATES + 1, CANDIDATES + 1, frames - 1), _VOICING_CHANGE_COST, np.float32)
    cost[:-1, :-1] = _OCTAVE_JUMP_COST * np.abs(pitch[:, None, :-1] - pitch[None, :, 1:])
    cost[-1, -1] = 0
    cost *= adjacent
    past, future = merit.copy(), merit.copy()
    for _ in range(_HORIZON):
        past[:, 1:] = merit[:, 1:] + (past[:, None, :-1] - cost).max(axis=0)
        future[:, :-1] = merit[:, :-1] + (future[None, :, 1:] - cost).max(axis=1)
    return np.asarray((past + future - merit).argmax(axis=0))
