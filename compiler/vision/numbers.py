"""Arithmetic on the plain numbers in a graph or a formula: loop bounds, offsets and parameters."""

import operator
from collections.abc import Callable
from typing import Any

from .catalogue import Misuse

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
_LARGEST = 2**63


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def calculate(symbol: str, left: float, right: float) -> float:
    if symbol not in OPERATORS:
        raise Misuse(f"numbers have no operator {symbol}")
    try:
        if symbol == "**" and abs(right) > 64:
            raise OverflowError
        result: float = OPERATORS[symbol](left, right)
        if not abs(result) < _LARGEST:
            raise OverflowError
    except ZeroDivisionError:
        raise Misuse("this divides by zero") from None
    except OverflowError:
        raise Misuse("this number is too large") from None
    if not is_number(result):
        raise Misuse("this is not a real number")
    return result
