"""A product of small matrices, compiled. NumPy copies one for each frame, and then calls BLAS for each."""

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.compiled import compiled
from twosec.lanes import LANES, load, store


@compiled()
def chosen_products(planes: Floats, matrices: Floats, choices: Ints) -> Floats:
    """`planes @ matrices[choices]`, for planes [frames, 5, n] and matrices of LANES columns or more."""
    steps, columns = matrices.shape[1:]
    products = np.empty((len(planes), 5, columns), np.float32)
    for frame in range(len(planes)):
        for tile in range(0, columns, LANES):
            first = min(tile, columns - LANES)
            a = b = c = d = e = load(matrices, 0) * 0
            for step in range(steps):
                row = load(matrices, (choices[frame] * steps + step) * columns + first)
                a, b = a + row * planes[frame, 0, step], b + row * planes[frame, 1, step]
                c, d = c + row * planes[frame, 2, step], d + row * planes[frame, 3, step]
                e = e + row * planes[frame, 4, step]
            for plane, sums in enumerate((a, b, c, d, e)):
                store(products, (frame * 5 + plane) * columns + first, sums)
    return products
