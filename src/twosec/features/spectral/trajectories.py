"""What is done to features along time: RASTA, mean and variance normalisation, and deltas."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.settings import Settings, option


@dataclass(frozen=True)
class TrajectorySettings(Settings):
    rasta: bool = option(False, "band-pass each coefficient along time")
    norm_means: bool = option(False, "subtract the utterance's mean")
    norm_vars: bool = option(False, "also divide by its standard deviation")
    delta_order: int = option(0, "1 appends deltas, 2 double deltas too", choices=(0, 1, 2))
    delta_window: int = option(2, "frames each side of a delta", minimum=1, maximum=100)
    double_delta_window: int = option(
        0, "the same for double deltas; 0 is --delta-window", minimum=0, maximum=100
    )

    def check(self) -> None:
        super().check()
        if self.norm_vars and not self.norm_means:
            raise UserError("--norm-vars=true needs --norm-means=true")


def shape_trajectories(features: Floats, settings: TrajectorySettings) -> Floats:
    """[frames, dim] to [frames, dim * (delta_order + 1)]."""
    if settings.rasta:
        features = rasta(features)
    if settings.norm_means:
        features = normalise(features, settings.norm_vars)
    windows = (settings.delta_window, settings.double_delta_window or settings.delta_window)
    return append_deltas(features, windows[: settings.delta_order])


def rasta(features: Floats) -> Floats:
    """Hermansky and Morgan's filter, causal, at rest on the first frame."""
    from scipy.signal import lfilter

    filtered = lfilter([0.2, 0.1, 0, -0.1, -0.2], [1, -0.98], features - features[0], axis=0)
    return np.asarray(filtered, dtype=np.float32)


def normalise(features: Floats, variances: bool = False) -> Floats:
    centred = features - features.mean(axis=0, dtype=np.float64)
    if variances:
        centred /= np.maximum(centred.std(axis=0), 1e-5)
    return np.asarray(centred, dtype=np.float32)


def append_deltas(features: Floats, windows: tuple[int, ...]) -> Floats:
    """Append one regression slope per window, each of the one before. The edge frames are repeated."""
    if not windows:
        return features
    count, margin = len(features), sum(windows)
    current = features[np.clip(np.arange(-margin, count + margin), 0, count - 1)]
    columns = [features]
    for width in windows:
        end = len(current) - width
        slope = np.zeros_like(current[width:end])
        for step in range(1, width + 1):
            slope += step * (current[width + step : end + step] - current[width - step : end - step])
        current = slope / (width * (width + 1) * (2 * width + 1) // 3)
        margin -= width
        columns.append(current[margin : margin + count])
    return np.hstack(columns)
