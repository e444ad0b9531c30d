"""NNge's inner loops, compiled. Sums run in Weka's order, so that ties fall the same way."""

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.compiled import compiled


@compiled()
def running_weights(points: Floats, labels: Ints, bins: int) -> Floats:
    """Each attribute's mutual information with the class over rows 0 ... n: [rows, attributes]."""
    weights = np.zeros(points.shape)
    for attribute in range(points.shape[1]):
        values = points[:, attribute]
        joint = np.zeros((bins, labels.max() + 1))
        class_sizes = np.zeros(labels.max() + 1)
        low = high = values[0]
        for row in range(len(values)):
            class_sizes[labels[row]] += 1
            first_uncounted = row
            if not low <= values[row] <= high:
                low, high = min(low, values[row]), max(high, values[row])
                joint[:] = 0
                first_uncounted = 0
            width = (high - low) / bins
            for seen in range(first_uncounted, row + 1):
                for cell in range(bins):
                    # Closed at both ends: a value on an inner edge counts twice, as in Weka.
                    if low + cell * width <= values[seen] <= low + (cell + 1) * width:
                        joint[cell, labels[seen]] += 1
            weights[row, attribute] = _mutual_information(joint, class_sizes, row + 1)
    return weights


@compiled()
def _mutual_information(joint: Floats, class_sizes: Floats, rows: int) -> float:
    bits = 0.0
    for cell in joint:
        p_cell = cell.sum() / rows
        for label in range(len(cell)):
            if cell[label]:
                p_both = cell[label] / rows
                lift = p_both / (class_sizes[label] / rows * p_cell)
                bits += p_both * (np.log(lift) / np.log(2.0))
    return bits


@compiled()
def squared_distances(lows: Floats, highs: Floats, point: Floats, weights: Floats, ranges: Floats) -> Floats:
    """From a point to each box of `lows` and `highs`, [attributes, boxes]. Returns [boxes]."""
    sums = np.zeros(lows.shape[1])
    for attribute in range(len(point)):
        value, weight, extent = point[attribute], weights[attribute], ranges[attribute] or 1.0
        low, high = lows[attribute], highs[attribute]
        for box in range(len(sums)):
            gap = max(low[box] - value, value - high[box], 0.0)
            sums[box] += (weight * (gap / extent)) ** 2
    return sums / len(point) ** 2


@compiled()
def touching(lows: Floats, highs: Floats, count: int, low: Floats, high: Floats) -> Bools:
    """Which of the first `count` boxes, [attributes, room], meet the box from `low` to `high`."""
    meets = np.ones(count, dtype=np.bool_)
    for attribute in range(len(low)):
        bottom, top = low[attribute], high[attribute]
        bottoms, tops = lows[attribute], highs[attribute]
        for box in range(count):
            meets[box] &= (bottoms[box] <= top) & (tops[box] >= bottom)
    return meets
