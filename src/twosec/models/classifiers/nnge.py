"""Nearest neighbour with generalised exemplars (Martin 1995), with Weka's every tie-break.

The model is a list of axis-parallel boxes, each of one class, grown a training row at a time.
Importing this module loads Numba.
"""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.models.classifiers.nnge_loops import running_weights, squared_distances, touching


@dataclass(frozen=True)
class Nnge:
    lows: Floats  # [attributes, boxes], the box touched last coming first
    highs: Floats
    labels: Ints  # [boxes]
    weights: Floats  # [attributes]
    ranges: Floats  # [attributes]
    num_classes: int

    def scores(self, points: Floats) -> Floats:
        """Minus the distance to each class's nearest box: [points, classes]."""
        by_class = np.argsort(self.labels, kind="stable")
        present, starts = np.unique(self.labels[by_class], return_index=True)
        nearest = np.empty((len(points), self.num_classes))
        winners = np.empty(len(points), dtype=np.int64)
        for row, point in enumerate(np.ascontiguousarray(points, dtype=np.float64)):
            distances = squared_distances(self.lows, self.highs, point, self.weights, self.ranges)
            # A class that lost all its boxes to contradicting rows is as far as any.
            nearest[row] = distances.max()
            nearest[row, present] = np.minimum.reduceat(distances[by_class], starts)
            winners[row] = self.labels[distances.argmin()]
        scores = -np.sqrt(nearest)
        # Between classes that tie, the earlier box wins.
        won = np.arange(len(points)), winners
        scores[won] = np.nextafter(scores[won], np.inf)
        return scores


def train_nnge(points: Floats, labels: Ints, attempts: int = 5, bins: int = 5) -> Nnge:
    """Learn from `points` [rows, attributes] in the order given, which changes the model.

    `labels` count from 0. `attempts` and `bins` are Weka's -G and -I.
    """
    points = np.ascontiguousarray(points, dtype=np.float64)
    labels = labels.astype(np.int64)
    weights = running_weights(points, labels, bins)
    ranges = np.maximum.accumulate(points) - np.minimum.accumulate(points)
    boxes = _Boxes(points, labels)
    for row in range(len(points)):
        boxes.split_wrong_box(row, weights[row], ranges[row])
        if not boxes.stretch_near_box(row, weights[row], ranges[row], attempts):
            boxes.add([row])
    order = np.argsort(boxes.ages[: len(boxes.members)])
    return Nnge(
        boxes.lows.take(order, axis=1),
        boxes.highs.take(order, axis=1),
        boxes.labels[order],
        weights[-1].copy(),
        ranges[-1].copy(),
        int(labels.max()) + 1,
    )


class _Boxes:
    """The boxes in training. Their ages stand for Weka's list order, the youngest in front."""

    def __init__(self, points: Floats, point_labels: Ints) -> None:
        self.points, self.point_labels = points, point_labels
        self.lows, self.highs = np.empty(points.T.shape), np.empty(points.T.shape)
        self.labels = np.empty(len(points), dtype=np.int64)
        self.ages = np.empty(len(points), dtype=np.int64)
        self.members: list[list[int]] = []
        self._youngest = 0

    def add(self, rows: list[int]) -> None:
        box = len(self.members)
        self.lows[:, box], self.highs[:, box] = self._bounds(rows)
        self.labels[box] = self.point_labels[rows[0]]
        self.members.append(rows)
        self._move_to_front(box)

    def split_wrong_box(self, row: int, weights: Floats, ranges: Floats) -> None:
        """If the nearest box is another class's and holds the row, cut it so that it doesn't."""
        point = self.points[row]
        holding = self._touching(point, point)
        if (self.labels[holding] == self.point_labels[row]).all():
            return
        # An attribute of weight zero can put a box that doesn't hold the row just as near.
        box = self._nearest_first(np.arange(len(self.members)), point, weights, ranges)[0]
        if box in holding and self.labels[box] != self.point_labels[row]:
            for part in self._parts_around(self._remove(box), point, ranges):
                self.add(part)

    def stretch_near_box(self, row: int, weights: Floats, ranges: Floats, attempts: int) -> bool:
        """Grow a box of the row's class to cover it, if one can without meeting any other."""
        point = self.points[row]
        same_class = np.flatnonzero(self.labels[: len(self.members)] == self.point_labels[row])
        for box in self._nearest_first(same_class, point, weights, ranges)[:attempts]:
            self._move_to_front(box)
            low, high = np.minimum(self.lows[:, box], point), np.maximum(self.highs[:, box], point)
            if len(self._touching(low, high)) == 1:
                self.lows[:, box], self.highs[:, box] = low, high
                self.members[box].append(row)
                return True
        return False

    def _parts_around(self, rows: list[int], point: Floats, ranges: Floats) -> list[list[int]]:
        """Share out a box's rows among new boxes, none of which holds `point`."""
        inside = self.points[rows]
        margins = np.minimum(inside.max(axis=0) - point, point - inside.min(axis=0))
        margins = np.divide(margins, ranges, out=np.full(len(point), np.inf), where=ranges > 0)
        larger_side = np.maximum((inside > point).sum(axis=0), (inside < point).sum(axis=0))
        cut = np.lexsort((-larger_side, margins))[0]

        above = [row for row in rows if self.points[row, cut] > point[cut]]
        below = [row for row in rows if self.points[row, cut] < point[cut]]
        singles: list[list[int]] = []
        for row in rows:
            if self.points[row, cut] != point[cut] or (self.points[row] == point).all():
                continue
            if not self._would_hold([*above, row], point):
                above.append(row)
            elif not self._would_hold([*below, row], point):
                below.append(row)
            else:
                singles.append([row])
        return [part for part in (*singles, above, below) if part]

    def _would_hold(self, rows: list[int], point: Floats) -> bool:
        low, high = self._bounds(rows)
        return bool(((low <= point) & (point <= high)).all())

    def _bounds(self, rows: list[int]) -> tuple[Floats, Floats]:
        inside = self.points[rows]
        return inside.min(axis=0), inside.max(axis=0)

    def _touching(self, low: Floats, high: Floats) -> Ints:
        return touching(self.lows, self.highs, len(self.members), low, high).nonzero()[0]

    def _nearest_first(self, boxes: Ints, point: Floats, weights: Floats, ranges: Floats) -> Ints:
        lows, highs = self.lows.take(boxes, axis=1), self.highs.take(boxes, axis=1)
        distances = squared_distances(lows, highs, point, weights, ranges)
        return boxes[np.lexsort((self.ages[boxes], distances))]

    def _move_to_front(self, box: int) -> None:
        self._youngest -= 1
        self.ages[box] = self._youngest

    def _remove(self, box: int) -> list[int]:
        """Fill the box's place with the last one, and return its rows."""
        rows, last = self.members[box], len(self.members) - 1
        for column in (self.lows, self.highs, self.labels, self.ages):
            column[..., box] = column[..., last]
        self.members[box] = self.members[last]
        self.members.pop()
        return rows
