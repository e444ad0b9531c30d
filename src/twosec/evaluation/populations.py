"""Nested groups of speakers, for measuring how identification fares as their number grows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from twosec.errors import UserError
from twosec.seeds import rng_for
from twosec.settings import Settings, option


@dataclass(frozen=True)
class Populations(Settings):
    populations: tuple[str, ...] = option(("all",), "numbers of speakers to tell apart, or all")
    seed: int = option(0, "fixes every random choice")

    def check(self) -> None:
        if not self.populations or not all(
            size == "all" or (size.isdecimal() and int(size) > 1) for size in self.wanted
        ):
            raise UserError(
                f"--populations takes numbers from 2 up, or all, not {' '.join(self.populations)!r}"
            )

    @property
    def wanted(self) -> list[str]:
        return [size.lower() for size in self.populations]

    @property
    def largest(self) -> float:
        return math.inf if "all" in self.wanted else max(map(int, self.wanted))

    def groups(self, speakers: Iterable[str]) -> list[list[str]]:
        """A seeded choice of each size, in order, each within the next. Sizes stop at what there is."""
        order = sorted(speakers, key=lambda speaker: rng_for(self.seed, "population", speaker).random())
        sizes = {len(order) if size == "all" else min(int(size), len(order)) for size in self.wanted}
        return [sorted(order[:size]) for size in sorted(sizes)]
