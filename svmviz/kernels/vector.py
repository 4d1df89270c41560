"""Kernel values by the row, in loops that the compiler turns into vector instructions."""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from ..arrays import Floats
from ..compiling import compiled, inner, instruction

NO_FORM, POWER_OF_DOT, GAUSSIAN = range(3)

# Below e^-300 a kernel value is taken as 0. Two such factors still multiply to a normal number,
# and many processors are a hundred times slower on denormal ones.
_UNDERFLOW = -300.0
_ROUNDER = 1.5 * 2.0**52 + 1023  # Adding it leaves round(x) + 1023 in the lowest bits.
_LOG2_E, _LN2_HIGH, _LN2_LOW = 1 / math.log(2), 0.6931471803691238, 1.9082149292705877e-10
_TAYLOR = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_STRETCH = 1024  # So many values stay in the first-level cache between passes.


class Form(NamedTuple):
    """A kernel as compiled code sees it: (γ x·z + c₀)^degree, or exp(−γ‖x − z‖²)."""

    kind: int = NO_FORM
    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 1


@instruction
def _low_bits_as_exponent(context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], ir.IntType(64))
        return builder.bitcast(builder.shl(bits, ir.IntType(64)(52)), ir.DoubleType())

    return types.float64(types.float64), generate


@compiled(fastmath={"contract"})
def exponentiate(values: Floats, scale: float) -> None:
    """Replace each v of a flat array by exp(scale · v), where scale · v ≤ 0.

    The C library's exp takes one number at a time. This one has no calls and no branches:
    e^x = 2^k e^r with k = round(x / ln 2), and a short series for the small remainder r.
    """
    for t in range(len(values)):
        x = scale * values[t]
        shifted = x * _LOG2_E + _ROUNDER
        k = shifted - _ROUNDER
        r = x - k * _LN2_HIGH - k * _LN2_LOW
        series = 0.0
        for coefficient in _TAYLOR:
            series = series * r + coefficient
        values[t] = 0.0 if x < _UNDERFLOW else series * _low_bits_as_exponent(shifted)


@compiled(fastmath={"contract"})
def raise_to_power(values: Floats, gamma: float, coef0: float, degree: int) -> None:
    """Replace each v of a flat array by (γv + c₀)^degree, for a degree below 16."""
    for t in range(len(values)):
        x = gamma * values[t] + coef0
        x2 = x * x
        x4 = x2 * x2
        low = (x if degree & 1 else 1.0) * (x2 if degree & 2 else 1.0)
        values[t] = low * (x4 if degree & 4 else 1.0) * (x4 * x4 if degree & 8 else 1.0)


@inner(fastmath={"contract"})
def fill_row(form: Form, x: Floats, columns: Floats, out: Floats) -> None:
    """Write K(x, z) for every z, where `columns` holds one feature to a row."""
    for start in range(0, len(out), _STRETCH):
        part = out[start : start + _STRETCH]
        for k in range(len(x)):
            feature, own = columns[k][start:], x[k]
            for t in range(len(part)):
                so_far = part[t] if k else 0.0
                if form.kind == GAUSSIAN:
                    part[t] = so_far + (feature[t] - own) * (feature[t] - own)
                else:
                    part[t] = so_far + feature[t] * own
        if form.kind == GAUSSIAN:
            exponentiate(part, -form.gamma)
        else:
            raise_to_power(part, form.gamma, form.coef0, form.degree)


@compiled
def fill_block(form: Form, X: Floats, columns: Floats, out: Floats) -> None:
    """Write the Gram block between the rows of X and the points in `columns`."""
    for i in range(len(X)):
        fill_row(form, X[i], columns, out[i])


def by_feature(points: Floats) -> Floats:
    """Return the points with one feature to a row, which is how `fill_row` reads them."""
    return np.array(points.T, dtype=np.float64, order="C")
