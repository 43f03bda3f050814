"""A gradient's direction in 256ths of a turn, exactly. Halide's own arctangent calls the C library for each pixel."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import halide as hl
import numpy as np

from ...vision.terms import Term

Expr = Any
_STEPS_A_RADIAN = 128 / math.pi
# tan(π/8), in 16 bits.
_TURN = 27146
# For gradients up to each size, a type and a degree whose error (2e-6 and 1e-11 of a step) is less than the distance
# of any such gradient from a boundary between two steps (3.7e-6 and 1e-10).
_PRECISIONS = {1020: ("float32", 4), 2**15: ("float64", 7)}


def rounded_direction(term: Term) -> tuple[Term, Term] | None:
    """The y and the x, if the term is floor(arctan2(y, x) · 128 / π + 256.5) of 16-bit integers."""
    inner = term
    for operation, number in (("convert", None), ("add", 256.5), ("multiply", _STEPS_A_RADIAN)):
        if inner.operation != operation or (number and {inner.operands[1].low, inner.operands[1].high} != {number}):
            return None
        inner = inner.operands[0]
    if term.is_float or inner.operation != "arctan2" or inner.dtype != "float64":
        return None
    if any(each.operation != "convert" for each in inner.operands):
        return None
    y, x = (each.operands[0] for each in inner.operands)
    return (y, x) if all(not each.is_float and -(2**15) <= each.low <= each.high < 2**15 for each in (y, x)) else None


def direction(gradient: Sequence[Term], values: Sequence[Expr], number: Callable[[float, str], Expr]) -> Expr:
    """From 128 to 384. Only the angle from the nearest axis or diagonal is worked out in floats."""
    y, x = map(hl.i16, values)
    largest = max(max(-each.low, each.high) for each in gradient)
    dtype, degree = next(each for limit, each in _PRECISIONS.items() if largest <= limit)
    real = hl.f32 if dtype == "float32" else hl.f64
    across, down = hl.abs(x), hl.abs(y)
    small, large = hl.min(across, down), hl.max(hl.max(across, down), hl.u16(1))
    turned = small > hl.u16(hl.widening_mul(large, hl.u16(_TURN)) >> 16)
    # Only twice 32768 saturates, and its numerator is 0.
    sides = hl.select(turned, large - small, small), hl.select(turned, hl.saturating_add(large, small), large)
    tangent = real(hl.i32(sides[0])) / real(hl.i32(sides[1]))
    series, *others = (number(each, dtype) for each in _coefficients(degree))
    for coefficient in others:
        series = series * (tangent * tangent) + coefficient
    steps = hl.i16(hl.i32(series * tangent + number(0.5, dtype)))
    steps = hl.select(turned, hl.i16(32) - steps, steps)
    steps = hl.select(down > across, hl.i16(64) - steps, steps)
    steps = hl.select(x < hl.i16(0), hl.i16(128) - steps, steps)
    return hl.select(y < hl.i16(0), hl.i16(256) - steps, hl.i16(256) + steps)


def _coefficients(degree: int) -> list[float]:
    """Of steps / tangent as a polynomial in the tangent's square, from the highest power."""

    def ratio(square: Any) -> Any:
        return _STEPS_A_RADIAN * np.arctan(np.sqrt(square)) / np.sqrt(square)

    fitted = np.polynomial.Chebyshev.interpolate(ratio, degree, [0, (_TURN / 2**16) ** 2])
    return [float(each) for each in reversed(fitted.convert(kind=np.polynomial.Polynomial).coef)]
