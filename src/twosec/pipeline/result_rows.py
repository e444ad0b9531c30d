"""How a figure becomes a row of results.csv: its unit, its 95 % interval, and paired differences.

rows = ResultRows("headline", "gmm", "test", source="timit")
accuracy = Measurement.mean(is_correct, speakers, seed)
results = [rows.row("accuracy", accuracy), rows.difference("accuracy", accuracy, baseline_accuracy)]
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from twosec.arrays import Bools, Floats, Labels
from twosec.evaluation.intervals import Estimate, p_value, resampled_mean, speaker_weights
from twosec.io.formats.results import Result

# Metrics whose names end in one of these are computed as fractions, and reported as percentages.
PERCENTAGES = ("accuracy", "eer", "error_reduction", "false_acceptance", "false_rejection", "total_error")
DIFFERENCE = "_difference"


@dataclass(frozen=True, eq=False)
class Measurement:
    replicates: Floats
    """The figure itself, then its value in each resample of the speakers."""
    trials: int
    speakers: int

    @classmethod
    def mean(cls, values: Floats | Bools, speakers: Labels | Sequence[str], seed: int) -> Self:
        """The mean of a value for each test, such as whether it was decided correctly."""
        names, numbers = np.unique(speakers, return_inverse=True)
        weights = speaker_weights(len(names), seed)
        return cls(resampled_mean(values, numbers, weights), len(values), len(names))

    def __sub__(self, baseline: Self) -> Self:
        """Paired, if both resampled the same speakers under the same seed."""
        return replace(self, replicates=self.replicates - baseline.replicates)


@dataclass(frozen=True)
class ResultRows:
    """Makes rows that have these columns in common."""

    experiment: str
    system: str
    test_set: str
    source: str = ""
    parameters: Mapping[str, object] = field(default_factory=dict)

    def with_parameters(self, **parameters: object) -> Self:
        return replace(self, parameters={**self.parameters, **parameters})

    def row(self, metric: str, measurement: Measurement) -> Result:
        estimate = Estimate.of(measurement.replicates, measurement.speakers)
        is_percentage = metric.removesuffix(DIFFERENCE).endswith(PERCENTAGES)
        value, low, high = estimate.percent() if is_percentage else estimate
        return replace(
            self.plain(metric, value, measurement.trials),
            low=low,
            high=high,
            replicates=measurement.replicates,
            speakers=measurement.speakers,
        )

    def difference(self, metric: str, measurement: Measurement, baseline: Measurement) -> Result:
        """The row METRIC_difference, with the p-value of the paired test."""
        paired = measurement - baseline
        rows = self.with_parameters(p_value=p_value(paired.replicates, paired.speakers))
        return rows.row(metric + DIFFERENCE, paired)

    def plain(self, metric: str, value: float, trials: int) -> Result:
        """A figure with no interval, already in its unit."""
        labels = self.experiment, self.system, self.test_set, metric
        return Result(*labels, float(value), trials=trials, source=self.source, parameters=self.parameters)
