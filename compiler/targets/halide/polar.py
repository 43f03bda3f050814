"""A gradient's rounded length and direction: the same results as their definitions, in narrower types."""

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


def _inside(term: Term, *layers: tuple[str, float | None]) -> Sequence[Term]:
    """The integers that the term makes into doubles, puts through these operations, and truncates. Else none.

    The layers go from the outside in, each with its constant second operand if it has one.
    """
    if term.operation != "convert" or term.is_float:
        return ()
    for operation, number in layers:
        term = term.operands[0]
        if term.operation != operation or term.dtype != "float64":
            return ()
        if number and {term.operands[1].low, term.operands[1].high} != {number}:
            return ()
    if any(each.operation != "convert" or each.operands[0].is_float for each in term.operands):
        return ()
    return [each.operands[0] for each in term.operands]


def rounded_direction(term: Term) -> Sequence[Term]:
    """The y and the x, if the term is floor(arctan2(y, x) · 128 / π + 256.5) of 16-bit integers."""
    gradient = _inside(term, ("add", 256.5), ("multiply", _STEPS_A_RADIAN), ("arctan2", None))
    return gradient if all(-(2**15) <= each.low <= each.high < 2**15 for each in gradient) else ()


def rounded_root(term: Term) -> Sequence[Term]:
    """The square, if the term is floor(√square + 0.5) of an integer up to 2³¹."""
    return [each for each in _inside(term, ("add", 0.5), ("sqrt", None)) if 0 <= each.low <= each.high <= 2**31]


def root(square: Expr) -> Expr:
    """Single precision finds the whole number below, or one so near the root that it is the answer."""
    square = hl.u32(square)
    below = hl.u32(hl.i32(hl.sqrt(hl.f32(hl.i32(hl.min(square, hl.u32(2**31 - 1)))))))
    return hl.i32(hl.select(square > below * below + below, below + hl.u32(1), below))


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
