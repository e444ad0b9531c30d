"""Which models and tests of a trial list are the same person, so that they are resampled together."""

from collections.abc import Mapping

import numpy as np

from twosec.arrays import Ints
from twosec.io.formats.trials import TrialTable


def link_speakers(trials: TrialTable, speaker_of: Mapping[str, str]) -> tuple[Ints, Ints]:
    """Speaker numbers of the models and of the tests, counting from 0.

    Target trials join ids, which is all that a bare list tells. `speaker_of` joins the rest, such as
    the tests of someone who isn't enrolled. A model that it doesn't name is taken to be a speaker's id.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    models, ids = len(trials.models), len(trials.models) + len(trials.tests)
    names = [speaker_of.get(model, model) for model in trials.models] + [
        speaker_of.get(t, "") for t in trials.tests
    ]
    first_with_name: dict[str, int] = {}
    namesakes = [first_with_name.setdefault(name, node) if name else node for node, name in enumerate(names)]
    starts = np.append(np.arange(ids), trials.model_of[trials.values])
    ends = np.append(namesakes, models + trials.test_of[trials.values])
    links = coo_array((np.ones(len(starts), dtype=bool), (starts, ends)), shape=(ids, ids))
    _, speakers = connected_components(links, directed=False)
    # Numbered by their first id in sorted order, so that the intervals don't depend on the order of lines.
    by_id = np.append(np.argsort(trials.models), models + np.argsort(trials.tests))
    _, firsts = np.unique(speakers[by_id], return_index=True)
    numbers = np.argsort(np.argsort(firsts)).astype(np.int32)[speakers]
    return numbers[:models], numbers[models:]
