"""The range of each operation's result, from the ranges of its operands.

The rules serve twice: on numbers, to pick the narrowest type for a term; and on arrays, to carry a tolerance through a
graph pixel by pixel. So `m` is either `Numbers` or NumPy. Every rule is exact where its operands are.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

Range = tuple[Any, Any]
Rule = Callable[..., Range]

# From the narrowest.
INTEGER_LIMITS = {
    "uint8": (0, 2**8 - 1),
    "uint16": (0, 2**16 - 1),
    "int16": (-(2**15), 2**15 - 1),
    "int32": (-(2**31), 2**31 - 1),
    "uint32": (0, 2**32 - 1),
    "int64": (-(2**63), 2**63 - 1),
    # Tensors are stored in it, but nothing is computed in it.
    "int8": (-(2**7), 2**7 - 1),
}


class Numbers:
    minimum, maximum = min, max
    sqrt, arctan2, floor, trunc, rint = math.sqrt, math.atan2, math.floor, math.trunc, round

    @staticmethod
    def where(condition: bool, chosen: Any, otherwise: Any) -> Any:
        return chosen if condition else otherwise


def _corners(m: Any, function: Callable[[Any, Any], Any], a: Range, b: Range) -> Range:
    values = [function(left, right) for left in a for right in b]
    return reduce(m.minimum, values), reduce(m.maximum, values)


def _absolute(m: Any, a: Range) -> Range:
    return m.maximum(m.maximum(a[0], -a[1]), 0), m.maximum(-a[0], a[1])


def _square(m: Any, a: Range) -> Range:
    low, high = _absolute(m, a)
    return low * low, high * high


def _bitwise(function: Callable[[Any, Any], Any]) -> Rule:
    """For operands that are never negative. The bits above the highest that varies are known."""

    def rule(m: Any, a: Range, b: Range) -> Range:
        varying = (a[0] ^ a[1]) | (b[0] ^ b[1])
        for shift in (1, 2, 4, 8, 16):
            varying = varying | (varying >> shift)
        known = function(a[0], b[0]) & ~varying
        return known, known | varying

    return rule


def _select(m: Any, condition: Range, a: Range, b: Range) -> Range:
    always, ever = condition
    low = m.where(always, a[0], m.where(ever, m.minimum(a[0], b[0]), b[0]))
    return low, m.where(always, a[1], m.where(ever, m.maximum(a[1], b[1]), b[1]))


def _wrap(m: Any, a: Range, least: Range, most: Range) -> Range:
    low, high = ((end - least[0]) % (most[0] - least[0] + 1) + least[0] for end in a)
    unbroken = high - low == a[1] - a[0]
    return m.where(unbroken, low, least[0]), m.where(unbroken, high, most[0])


def _arctan2(m: Any, y: Range, x: Range) -> Range:
    low, high = _corners(m, m.arctan2, y, x)
    # The angle jumps at the origin and along the negative x axis.
    jumps = (y[0] <= 0) & (y[1] >= 0) & (x[0] <= 0) & (low != high)
    return m.where(jumps, -math.pi, low), m.where(jumps, math.pi, high)


def _rising(name: str) -> Rule:
    return lambda m, *operands: (
        getattr(m, name)(*(low for low, _ in operands)),
        getattr(m, name)(*(high for _, high in operands)),
    )


RULES: dict[str, Rule] = {
    "add": lambda m, a, b: (a[0] + b[0], a[1] + b[1]),
    "subtract": lambda m, a, b: (a[0] - b[1], a[1] - b[0]),
    "multiply": lambda m, a, b: _corners(m, operator.mul, a, b),
    "floor_divide": lambda m, a, b: _corners(m, operator.floordiv, a, b),
    "divide": lambda m, a, b: _corners(m, operator.truediv, a, b),
    "shift_right": lambda m, a, b: (a[0] >> b[0], a[1] >> b[0]),
    "square": _square,
    "absolute": _absolute,
    "distance": lambda m, a, b: _absolute(m, (a[0] - b[1], a[1] - b[0])),
    "and": _bitwise(operator.and_),
    "or": _bitwise(operator.or_),
    "xor": _bitwise(operator.xor),
    "less": lambda m, a, b: (a[1] < b[0], a[0] < b[1]),
    "select": _select,
    "wrap": _wrap,
    "convert": lambda m, a: a,
    # The one inexact rule: a position, which a library's own rounding may move by so much.
    "nearby": lambda m, a, slack: (a[0] - slack[1], a[1] + slack[1]),
    "arctan2": _arctan2,
    **{name: _rising(name) for name in ("minimum", "maximum", "sqrt", "floor", "trunc", "rint")},
}
