"""For compiled loops: LANES float32 values worked on as one, by `+`, `-`, `*` and the functions here.

Numba vectorises only a loop whose arrays it can prove apart, and keeps no sums in registers across one. LLVM
turns these vectors into whatever the processor has. An `array` is contiguous float32, `at` counts its
elements whatever its shape, and nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, overload, register_jitable, register_model

from twosec.arrays import Floats

LANES = 16

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_Operation = Callable[..., Any]


class _LanesType(types.Type):
    pass


_lanes = _LanesType("lanes")
_model: Any = models.PrimitiveModel
register_model(_LanesType)(lambda manager, kind: _model(manager, kind, _VECTOR))


@register_jitable
def aligned(rows: int, columns: int) -> Floats:
    """An empty array that begins on a cache line. Lanes that straddle two take twice as long to store."""
    spare = np.empty(rows * columns + LANES, np.float32)
    first = -np.intp(spare.ctypes.data) // spare.itemsize % LANES
    return spare[first : first + rows * columns].reshape(rows, columns)


def _pointer(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """To `array[at]`, the first two arguments."""
    if not (kinds[0].dtype == types.float32 and kinds[0].layout == "C"):
        raise TypeError(f"lanes need a contiguous float32 array, not {kinds[0]}")
    data = context.make_array(kinds[0])(context, builder, values[0]).data
    at = context.cast(builder, values[1], kinds[1], types.intp)
    return builder.bitcast(builder.gep(data, [at]), _VECTOR.as_pointer())


def _shuffled(builder: Any, first: Any, second: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), LANES)(places))


def _vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """A number stands for itself in every lane."""
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return _shuffled(builder, first, first, [0] * LANES)


def _elementwise(operation: _Operation) -> Any:
    def declare(_: Any, first: Any, second: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(signature.args, values, strict=True)
            return operation(builder, *(_vector(context, builder, *pair) for pair in pairs))

        return _lanes(first, second), build

    return intrinsic(declare)


def _define(symbol: _Operation, instruction: str) -> None:
    apply = _elementwise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if _lanes in (a, b) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
larger = _elementwise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _load(_: Any, array: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature.args, values), align=4)

    return _lanes(array, at), build


def _store(_: Any, array: Any, at: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _vector(context, builder, value, values[2])
        builder.store(vector, _pointer(context, builder, signature.args, values), align=4)

    return types.void(array, at, value), build


def _transpose(_: Any, array: Any, at: Any) -> Any:
    """The square of LANES rows that begins there, in place."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first, half = _pointer(context, builder, signature.args, values), LANES // 2
        places = [builder.gep(first, [ir.IntType(32)(row)]) for row in range(LANES)]
        rows = [builder.load(place, align=4) for place in places]
        zipped = [lane // 2 + lane % 2 * LANES for lane in range(LANES)]
        for _ in range(half.bit_length()):  # each round moves one bit of the row's number into the column's
            rows = [
                _shuffled(builder, rows[row], rows[row + half], [lane + side for lane in zipped])
                for row in range(half)
                for side in (0, half)
            ]
        for row, place in zip(rows, places, strict=True):
            builder.store(row, place, align=4)

    return types.void(array, at), build


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
transpose: Any = intrinsic(_transpose)
