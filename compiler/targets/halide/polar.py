"""A gradient's rounded length and direction: the same results as their definitions, in narrower types."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import halide as hl
import numpy as np

from ...vision.terms import Term

Expr = Any
_STEPS_A_RADIAN = 128 / math.pi
# tan(π/8), in 16 bits.
_TURN = 27146
# In single precision, a series of this degree is off by 2e-6 of a step. No gradient up to this size, which is Sobel's,
# is within 3.7e-6 of a boundary between two steps.
_DEGREE, _LARGEST_IN_FLOATS = 4, 1020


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
    # Processors convert only signed integers quickly, and 2³¹ − 1 has the same rounded root as 2³¹.
    square = hl.i32(hl.min(hl.u32(square), hl.u32(2**31 - 1)))
    below = hl.i32(hl.sqrt(hl.f32(square)))
    return below + hl.select(square - below > below * below, 1, 0)


def direction(gradient: Sequence[Term], values: Sequence[Expr]) -> Expr:
    """From 128 to 384. Only the angle from the nearest axis or diagonal is worked out."""
    y, x = map(hl.i16, values)
    is_small = all(max(-each.low, each.high) <= _LARGEST_IN_FLOATS for each in gradient)
    across, down = hl.abs(x), hl.abs(y)
    small, large = hl.min(across, down), hl.max(hl.max(across, down), hl.u16(1))
    turned = small > hl.mul_shift_right(large, hl.u16(_TURN), 16)
    # Only twice 32768 saturates, and its numerator is 0.
    sides = hl.select(turned, large - small, small), hl.select(turned, hl.saturating_add(large, small), large)
    steps = (_by_series if is_small else _by_bisection)(*sides)
    steps = hl.select(turned, hl.i16(32) - steps, steps)
    steps = hl.select(down > across, hl.i16(64) - steps, steps)
    steps = hl.select(x < hl.i16(0), hl.i16(128) - steps, steps)
    return hl.select(y < hl.i16(0), hl.i16(256) - steps, hl.i16(256) + steps)


def _by_series(rise: Expr, run: Expr) -> Expr:
    def ratio(square: Any) -> Any:
        return _STEPS_A_RADIAN * np.arctan(np.sqrt(square)) / np.sqrt(square)

    fitted = np.polynomial.Chebyshev.interpolate(ratio, _DEGREE, [0, (_TURN / 2**16) ** 2])
    coefficients = fitted.convert(kind=np.polynomial.Polynomial).coef.astype(np.float32).tolist()
    tangent, series = hl.f32(hl.i32(rise)) / hl.f32(hl.i32(run)), hl.f32(coefficients.pop())
    for coefficient in reversed(coefficients):
        series = series * (tangent * tangent) + coefficient
    return hl.i16(hl.i32(series * tangent + 0.5))


def _by_bisection(rise: Expr, run: Expr) -> Expr:
    """It finds the boundary between two steps that is next to the slope. Comparing fractions then tells the side."""
    steps = hl.u16(0)
    halves: list[Expr] = []
    for span in (8, 4, 2, 1):
        middles = [round(math.tan(step / _STEPS_A_RADIAN) * 2**16) for step in range(span, 16, 2 * span)]
        halves.append(hl.i16(rise) > hl.i16(hl.mul_shift_right(run, _chosen(middles, halves), 16)))
        steps += hl.select(halves[-1], hl.u16(span), hl.u16(0))
    above, below = (_chosen(each, halves) for each in zip(*map(_boundary, range(16)), strict=True))
    borrow = hl.select(run * above < rise * below, hl.u16(1), hl.u16(0))
    return hl.i16(steps + ((hl.mul_shift_right(run, above, 16) - hl.mul_shift_right(rise, below, 16) - borrow) >> 15))


def _chosen(values: Sequence[int], halves: Sequence[Expr]) -> Expr:
    """By selects, as Halide would look a table up one lane at a time."""
    if not halves:
        return hl.u16(values[0])
    middle = len(values) // 2
    return hl.select(halves[0], _chosen(values[middle:], halves[1:]), _chosen(values[:middle], halves[1:]))


@cache
def _boundary(step: int) -> tuple[int, int]:
    """The greatest fraction of 16-bit numbers below the tangent of `step` + ½. Any greater one is above that."""
    runs = np.arange(1, 2**16)
    rises = np.floor(runs * math.tan((step + 0.5) / _STEPS_A_RADIAN))
    best = (rises / runs).argmax()
    return int(rises[best]), int(runs[best])
