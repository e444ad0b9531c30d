"""From the voices of whole windows to a voice for every 50 ms, by each voice's GMM and Viterbi's search."""

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.models.gmm.ubm import map_offsets, split
from twosec.system.diarisation.timbre import running_sums

NOBODY = -1
PASSES = 2
RELEVANCE = 16.0
# A step is scored by models that leave out the steps this near, which would only confirm their last label.
HELD_OUT_STEPS = 12
# Log likelihoods, of frames that are taken to be independent and are not.
CHANGE_COST, PAUSE_CHANGE_COST = 45.0, 15.0
MOST_PER_STEP = 20.0


def resegment(stats: Floats, speech: Bools, labels: Ints, window_scores: Floats) -> Ints:
    """Each step's voice, or NOBODY.

    `stats` is [steps, components, 1 + dim]. `labels` [steps] is the first guess, which may leave speech out.
    `window_scores` [steps, voices] is what the network adds. No voice is lost.
    """
    steps, voices = np.flatnonzero(speech), window_scores.shape[1]
    costs = np.where(np.diff(steps, prepend=0) > 1, PAUSE_CHANGE_COST, CHANGE_COST)
    for _ in range(PASSES):
        scores = np.column_stack([_held_out_scores(stats[steps], labels[steps] == v) for v in range(voices)])
        scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -MOST_PER_STEP)
        path = best_path(scores + window_scores[steps], costs)
        if len(np.unique(path)) < voices:
            break
        labels = np.full(len(speech), NOBODY)
        labels[steps] = path
    return labels


def _held_out_scores(stats: Floats, is_voice: Bools) -> Floats:
    """[steps]: the log likelihood that MAP adaptation to the voice gains, with the alignment fixed."""
    of_voice = stats * is_voice[:, None, None]
    offsets = map_offsets(of_voice.sum(axis=0) - running_sums(of_voice, HELD_OUT_STEPS), RELEVANCE)
    counts, sums = split(stats)
    return np.asarray(np.einsum("scd,scd->s", offsets, sums - 0.5 * counts * offsets))


def best_path(scores: Floats, change_costs: Floats) -> Ints:
    """Through [steps, voices]. A change of voice on entering a step costs the same between any two."""
    totals, leaders, stays = np.zeros(scores.shape[1]), [], []
    for step_scores, cost in zip(scores, change_costs.tolist(), strict=True):
        leaders.append(totals.argmax())
        changed = totals[leaders[-1]] - cost
        stays.append(totals >= changed)
        totals = np.maximum(totals, changed) + step_scores
    path, voice = np.empty(len(scores), np.intp), totals.argmax()
    for step in reversed(range(len(scores))):
        path[step] = voice
        voice = voice if stays[step][voice] else leaders[step]
    return path
