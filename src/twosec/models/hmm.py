"""A left-to-right hidden Markov model whose states are Gaussian mixtures with the same variances.

A path starts in the first state, stays or moves on by one at each frame, and ends in the last.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints, blocks
from twosec.compiled import compiled
from twosec.models.gmm import Gmm
from twosec.models.gmm.bank import BLOCK_FRAMES
from twosec.models.gmm.small_loops import log_likelihoods, tiled


@dataclass(frozen=True, eq=False)
class LeftToRightHmm:
    stay: Floats
    """[states]: the chance that the next frame is in the same state. The last state is never left."""
    weights: Floats
    """[states, components]"""
    means: Floats
    """[states, components, dim]"""
    variances: Floats
    """[components, dim]"""

    @property
    def size(self) -> int:
        return len(self.stay)

    def emissions(self, frames: Floats) -> Floats:
        """[frames, states]: log densities."""
        components, dim = self.variances.shape
        means = self.means.reshape(-1, dim)
        gaussians = Gmm(self.weights.ravel(), means, np.tile(self.variances, (self.size, 1)))
        centre = np.asarray(means.mean(axis=0), np.float32)
        coefficients = gaussians.coefficients(centre).reshape(self.size, components, -1)
        emissions = np.empty((len(frames), self.size))
        for rows in blocks(len(frames), BLOCK_FRAMES):
            likelihoods = log_likelihoods(tiled(frames[rows], centre), coefficients)
            emissions[rows] = likelihoods[:, : rows.stop - rows.start].T
        return emissions

    def align(self, sequences: Sequence[Floats]) -> list[tuple[float, Ints]]:
        """Each sequence's likeliest path by Viterbi's algorithm: its log-likelihood, and each frame's state.

        A sequence is [frames, dim], with a frame or more for each state.
        """
        if min(map(len, sequences)) < self.size:
            raise ValueError(f"a path through {self.size} states needs as many frames")
        stay, leave = np.log(np.append(self.stay[:-1], 1.0)), np.log(1.0 - self.stay[:-1].astype(float))
        ends = np.cumsum([len(frames) for frames in sequences])
        by_sequence = np.split(self.emissions(np.concatenate(sequences)), ends[:-1])
        return [_viterbi(emissions, stay, leave) for emissions in by_sequence]


@compiled()
def _viterbi(emissions: Floats, stay: Floats, leave: Floats) -> tuple[float, Ints]:
    frames, states = emissions.shape
    best, entered = np.full(states, -np.inf), np.zeros((frames, states), np.bool_)
    best[0] = emissions[0, 0]
    for frame in range(1, frames):
        for state in range(states - 1, 0, -1):
            staying, entering = best[state] + stay[state], best[state - 1] + leave[state - 1]
            entered[frame, state] = entering > staying
            best[state] = max(staying, entering) + emissions[frame, state]
        best[0] += stay[0] + emissions[frame, 0]
    path, state = np.empty(frames, np.int64), states - 1
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        state -= int(entered[frame, state])
    return best[-1], path
