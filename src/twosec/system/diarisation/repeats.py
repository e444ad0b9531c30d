"""Finding audio that is played again, as an announcement on hold or a looped clip is.

Voices are counted by how much their windows vary. Copies of a window don't vary at all, and so would each
pass for a voice.
"""

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.models.subspace.vector_scoring import unit_length

CEPSTRA = 13
PROBE_FRAMES, PROBE_STEP = 48, 4
# Most copies with their own noise and coding pass this. Of other speech, only a close second take does.
COPY_COSINE = 0.8


def is_repeat(local: Floats, windows: Ints) -> Bools:
    """Whether the middle of each of `windows` ([n, 2] frames, in order) stands in an earlier one too.

    `local` is [frames, dim]: cepstra first, less their running mean.
    """
    cepstra = local[:, :CEPSTRA] / (local[:, :CEPSTRA].std(axis=0) + 1e-6)
    offsets = np.arange(-PROBE_FRAMES // 2, PROBE_FRAMES // 2, PROBE_STEP)

    def around(centres: Ints) -> Floats:
        stretches = cepstra.take(centres[:, None] + offsets, axis=0, mode="clip")
        return unit_length((stretches - stretches.mean(axis=1, keepdims=True)).reshape(len(centres), -1))

    places = np.concatenate([np.arange(*window) for window in windows])
    cosines = around(windows.sum(axis=1) // 2) @ around(places).T
    return np.asarray(((cosines > COPY_COSINE) & (places < windows[:, :1])).any(axis=1))
