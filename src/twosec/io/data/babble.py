"""Which speech of a data directory babble is made of."""

from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.seeds import rng_for

BABBLE_VOICES = 24
BABBLE_SECONDS = 15


def babble_utterances(data: DataDir, seed: int) -> list[Utterance]:
    """The first utterance of each of a few speakers."""
    firsts = [utterances[0] for utterances in data.by_speaker().values()]
    return [firsts[place] for place in rng_for(seed, "babble").permutation(len(firsts))[:BABBLE_VOICES]]
