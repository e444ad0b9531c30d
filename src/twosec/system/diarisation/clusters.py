"""Clusters of windows, and the evidence that two of them are different voices.

Within one recording the channel hardly changes, so the windows of one voice show how much a voice varies.
Two clusters are measured against that, and not against a fixed distance. A window's variance is taken to
fall with its length.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from twosec.arrays import Floats, Ints

Cue = Literal["timbre", "pitch", "network"]

# Beyond this much speech, the drift of a voice counts for more than chance does.
DRIFT_SECONDS = 8.0
# Pitch further apart than this, in natural logs, is as likely an octave error as another voice.
GREATEST_PITCH_DISTANCE = 0.6

# Log odds are an offset plus weighted measures. They are rounded from logistic regression on simulated
# conversations and on single speakers, none of them a speaker of the test sets.
NETWORK_EVIDENCE = -9.7, {"network": 20.0, "timbre": 3.2, "seconds": 1.5}
TIMBRE_EVIDENCE = -11.5, {"timbre": 8.0, "pitch": 11.0, "seconds": 3.0}


@dataclass(frozen=True, eq=False)
class Clusters:
    """Sufficient statistics, so that they merge without the windows."""

    seconds: Floats
    means: Mapping[Cue, Floats]
    """Each [clusters, dim]."""
    scatter: Mapping[Cue, float]
    """The windows' squared distances from their clusters' means, times their seconds."""
    windows: int

    @classmethod
    def of_windows(cls, seconds: Floats, vectors: Mapping[Cue, Floats]) -> Self:
        return cls(seconds, vectors, dict.fromkeys(vectors, 0.0), len(seconds))

    def __len__(self) -> int:
        return len(self.seconds)

    def __add__(self, other: Self) -> "Clusters":
        return Clusters(
            np.r_[self.seconds, other.seconds],
            {cue: np.vstack([means, other.means[cue]]) for cue, means in self.means.items()},
            {cue: scatter + other.scatter[cue] for cue, scatter in self.scatter.items()},
            self.windows + other.windows,
        )

    def grouped(self, labels: Ints) -> "Clusters":
        """`labels` gives each cluster's group, from 0 with none left out."""
        members = np.eye(labels.max() + 1)[:, labels] * self.seconds
        seconds = members.sum(axis=1)
        means = {cue: members @ vectors / seconds[:, None] for cue, vectors in self.means.items()}
        scatter = {
            cue: self.scatter[cue] + float(self.seconds @ np.square(vectors - means[cue][labels]).sum(axis=1))
            for cue, vectors in self.means.items()
        }
        return Clusters(seconds, means, scatter, self.windows)

    def variance(self, cue: Cue) -> float:
        """Of a window of one second about its voice."""
        return self.scatter[cue] / max(self.windows - len(self), 1) + 1e-6

    def squared_distances(self, cue: Cue) -> Floats:
        products = self.means[cue] @ self.means[cue].T
        return np.asarray(np.maximum(products.diagonal() + products.diagonal()[:, None] - 2 * products, 1e-9))

    def measures(self) -> dict[str, Floats]:
        """How far apart each pair lies, each measure [clusters, clusters]."""
        # The difference of two means varies as much as one mean of this length does.
        seconds = 1 / (1 / self.seconds + 1 / self.seconds[:, None])
        reliability = seconds / (seconds + 1)
        expected = self.variance("timbre") * (1 / seconds + 1 / DRIFT_SECONDS)
        measures = {
            "seconds": np.log(np.minimum(seconds, DRIFT_SECONDS)),
            "timbre": np.log(self.squared_distances("timbre") / expected),
            "pitch": reliability
            * np.minimum(np.sqrt(self.squared_distances("pitch")), GREATEST_PITCH_DISTANCE),
        }
        if "network" in self.means:
            # One less the cosine that the two voices would have, were each heard for ever.
            variance = self.variance("network")
            power = self.seconds @ np.square(self.means["network"]).sum(axis=1) - len(self) * variance
            excess = self.squared_distances("network") - variance / seconds
            distance = excess / (2 * max(power / self.seconds.sum(), 0.02))
            measures["network"] = reliability * distance.clip(0, 1.2)
        return measures

    def closest_pair(self) -> tuple[float, Ints]:
        """The least log odds that two clusters are different voices, and the labels that merge those two."""
        measures = self.measures()
        offset, weights = NETWORK_EVIDENCE if "network" in measures else TIMBRE_EVIDENCE
        log_odds = offset + np.sum([weight * measures[name] for name, weight in weights.items()], axis=0)
        np.fill_diagonal(log_odds, np.inf)
        kept, merged = sorted(np.unravel_index(log_odds.argmin(), log_odds.shape))
        labels = np.arange(len(self)) - (np.arange(len(self)) > merged)
        labels[merged] = kept
        return float(log_odds[kept, merged]), labels
