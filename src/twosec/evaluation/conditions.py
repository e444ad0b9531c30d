"""What calibration knows of a trial besides its score: each side's length and recording condition.

Strangers who share a condition score higher than those who don't, and by more in some conditions than in
others. A speaker scores lower across conditions. So one line from score to ratio can't be right for all.

A side of a trial is a row: its seconds of speech, then its spectral profile.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Bools, Floats, Labels
from twosec.models.subspace.plda import diagonalise, floored, whitener

DIRECTIONS = 8
# Only so many of them get weights of their own, as a few dozen conditions can't settle more.
WEIGHTED_DIRECTIONS = 4
# Within one condition, distance tells speakers and microphones apart, which must not move a ratio. So it
# counts only past this percentile of those distances, and no further than the median between conditions.
SAME_CONDITION_PERCENTILE = 85
CLEAN_PERCENTILE = 98
USUAL_PERCENTILE = 99.5
PAIRS_STEP = 7


@dataclass(frozen=True, eq=False)
class Region:
    """An ellipsoid of profiles."""

    centre: Floats
    axes: Floats
    """[profile, dim]. After them, the region is the unit ball."""

    @classmethod
    def holding(cls, percentile: float, sides: Floats, axes: Floats) -> Self:
        centre = sides[:, 1:].mean(axis=0)
        radius = np.percentile(np.linalg.norm((sides[:, 1:] - centre) @ axes, axis=1), percentile)
        return cls(centre, axes / radius)

    def coordinates(self, sides: Floats) -> Floats:
        return np.asarray((sides[:, 1:] - self.centre) @ self.axes)

    def excess(self, sides: Floats) -> Floats:
        """[sides]: 1 within the region, and outside it the squared distance from its centre."""
        return np.asarray((self.coordinates(sides) ** 2).sum(axis=1).clip(min=1))


@dataclass(frozen=True, eq=False)
class ConditionSpace:
    usual: Region
    """Nearly all the calibration's speech."""
    clean: Region
    """Its speech as recorded, along the directions in which conditions differ most and speakers least."""
    lowest: Floats
    highest: Floats
    """Of the seconds, and of each of those directions. Nothing is extrapolated past them."""
    mismatch_range: Floats

    @classmethod
    def fit(cls, sides: Floats, conditions: Labels, is_clean: Bools, speakers: int) -> Self:
        """`conditions` names the condition of each of the sides, which come from so many `speakers`."""
        _, numbers = np.unique(conditions, return_inverse=True)
        profiles = sides[:, 1:] - sides[:, 1:].mean(axis=0)
        centres = np.array([profiles[numbers == number].mean(axis=0) for number in range(numbers.max() + 1)])
        between, within, total = (
            _covariance(centred, speakers) for centred in (centres, profiles - centres[numbers], profiles)
        )
        usual = Region.holding(USUAL_PERCENTILE, sides, whitener(total))
        directions = diagonalise(between, within)[0][:, :DIRECTIONS]
        clean = Region.holding(CLEAN_PERCENTILE, sides[is_clean], directions)

        points, some = np.column_stack([sides[:, 0], clean.coordinates(sides)]), slice(None, None, PAIRS_STEP)
        distances, same = _distances(points[some, 1:], points[:, 1:]), numbers[some, None] == numbers
        least = np.percentile(distances[same], SAME_CONDITION_PERCENTILE)
        mismatch_range = np.array([least, max(np.median(distances[~same]), least)])
        return cls(usual, clean, points.min(axis=0), points.max(axis=0), mismatch_range)

    def qualities(self, model_sides: Floats, test_sides: Floats, clean_only: bool) -> list[Floats]:
        """The measures that calibration weighs, each of which broadcasts to [models, tests]."""
        models, tests = (
            np.column_stack([sides[:, 0], self.clean.coordinates(sides)]).clip(self.lowest, self.highest)
            for sides in (model_sides, test_sides)
        )
        shortness = [models[:, :1] ** -0.5, tests[None, :, 0] ** -0.5]
        if clean_only:
            return shortness
        mismatch = _distances(models[:, 1:], tests[:, 1:]).clip(*self.mismatch_range)
        return [*shortness, mismatch, *tests.T[1 : 1 + WEIGHTED_DIRECTIONS, None]]

    def familiarity(self, model_sides: Floats, test_sides: Floats, clean_only: bool) -> Floats:
        """[models, tests]: 1 where both sides are like the calibration's, and nearer 0 the less so."""
        models, tests = (
            self.usual.excess(sides) * (self.clean.excess(sides) ** 2 if clean_only else 1)
            for sides in (model_sides, test_sides)
        )
        return np.asarray(1 / np.maximum.outer(models, tests))


def _covariance(centred: Floats, speakers: int) -> Floats:
    """The fewer the speakers, the more variance is added for the ways in which others will differ."""
    covariance = centred.T @ centred / len(centred)
    return floored(covariance + np.diag(covariance).mean() / speakers * np.eye(len(covariance)))


def _distances(rows: Floats, columns: Floats) -> Floats:
    squares = (rows**2).sum(axis=1)[:, None] + (columns**2).sum(axis=1) - 2 * rows @ columns.T
    return np.asarray(np.sqrt(squares.clip(min=0)))
