"""Drawing a list of pairs like VoxCeleb's, for a tree that has none."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from twosec.errors import UserError
from twosec.seeds import rng_for


def draw_pairs(files: Iterable[Path], per_file: int, seed: int) -> Iterator[str]:
    """Lines in which each file meets at most so many of its speaker's other videos, and as many strangers."""
    names = sorted(path.parts[-3:] for path in files)
    if spaced := [name for name in map("/".join, names) if len(name.split()) > 1]:
        raise UserError(f"a list of pairs can't hold {spaced[0]!r}, which has a space; rename it")
    if len({speaker for speaker, _, _ in names}) < 2:
        raise UserError("pairs need two speakers or more, each with a folder SPEAKER/VIDEO")
    start = 0
    for _, group in itertools.groupby(names, lambda name: name[0]):
        of_speaker = list(group)
        for name in of_speaker:
            rng, others = (
                rng_for(seed, "pairs", *name),
                [other for other in of_speaker if other[1] != name[1]],
            )
            targets = [others[place] for place in rng.permutation(len(others))[:per_file]]
            count = len(names) - len(of_speaker)
            places = rng.choice(count, min(per_file, count), replace=False)
            strangers = [names[place + len(of_speaker) * (place >= start)] for place in places]
            for label, seconds in ((1, targets), (0, strangers)):
                yield from (f"{label} {'/'.join(name)} {'/'.join(second)}" for second in seconds)
        start += len(of_speaker)
