"""Random numbers tied to names, so that results don't depend on order or on the number of jobs."""

import hashlib

import numpy as np


def rng_for(seed: int, *names: object) -> np.random.Generator:
    """The generator that belongs to these names (a purpose, an utterance id, ...) under this seed."""
    digest = hashlib.blake2b("\0".join(map(str, (seed, *names))).encode(), digest_size=16).digest()
    return np.random.default_rng(int.from_bytes(digest))
