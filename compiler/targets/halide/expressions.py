"""Terms as Halide expressions."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

import halide as hl

from ...vision.terms import Term, fold
from .polar import direction, root, rounded_direction, rounded_root

Expr = Any
TYPES = {
    f"{prefix}{bits}": make(bits)
    for prefix, make, widths in (
        ("uint", hl.UInt, (8, 16, 32)),
        ("int", hl.Int, (8, 16, 32, 64)),
        ("float", hl.Float, (32, 64)),
    )
    for bits in widths
}
# The error is then below 1e-12.
_ARCTAN_TERMS = 14


def number(value: float, dtype: str) -> Expr:
    """Exactly: the bindings would take a Python number as 32 bits."""
    if dtype == "float64":
        return hl.reinterpret(TYPES[dtype], number(struct.unpack("q", struct.pack("d", value))[0], "int64"))
    if dtype == "float32":
        return hl.reinterpret(TYPES[dtype], number(struct.unpack("i", struct.pack("f", value))[0], "int32"))
    high, low = divmod(int(value), 2**31)
    if high in (0, -1):
        return hl.cast(TYPES[dtype], hl.Expr(int(value)))
    return hl.cast(TYPES[dtype], number(high, "int64") << 31 | hl.i64(low))


def _arctan2(y: Expr, x: Expr) -> Expr:
    """Halide's own calls the C library a pixel at a time. This is Taylor's series, on an angle of at most π/8."""

    def real(value: float) -> Expr:
        return hl.cast(x.type(), number(value, "float64"))

    across, down = hl.abs(x), hl.abs(y)
    small, large = hl.min(across, down), hl.max(hl.max(across, down), real(1e-30))
    turned = small > large * real(math.tan(math.pi / 8))
    tangent = hl.select(turned, small - large, small) / hl.select(turned, small + large, large)
    square, series = tangent * tangent, real(0)
    for index in reversed(range(_ARCTAN_TERMS)):
        series = series * square + real((-1) ** index / (2 * index + 1))
    angle = series * tangent + hl.select(turned, real(math.pi / 4), real(0))
    angle = hl.select(down > across, real(math.pi / 2) - angle, angle)
    angle = hl.select(x < real(0), real(math.pi) - angle, angle)
    return hl.select(y < real(0), real(0) - angle, angle)


def _reciprocal(division: Term) -> int | None:
    """A factor that makes the division the high half of one product. Only a known, small range allows it."""
    dividend, divisor = division.operands
    if division.dtype != "uint16" or divisor.operation != "constant" or divisor.low < 2:
        return None
    factor = -(-(2**16) // int(divisor.low))
    return factor if dividend.high * (factor * divisor.low - 2**16) < 2**16 else None


# Each takes operands of the term's type. The divisor of `floor_divide` is positive, where Halide's rounds down too.
_OPERATIONS: dict[str, Callable[..., Expr]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.truediv,
    "shift_right": operator.rshift,
    "square": lambda a: a * a,
    "absolute": hl.abs,
    "distance": hl.absd,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "minimum": hl.min,
    "maximum": hl.max,
    "sqrt": hl.sqrt,
    "floor": hl.floor,
    "trunc": hl.trunc,
    "rint": hl.round,
    "arctan2": _arctan2,
    "convert": lambda a: a,
    "wrap": lambda a, *_: a,
}
_INDEX_OPERATIONS = {
    *("constant", "row", "column", "add", "subtract", "multiply", "floor_divide", "shift_right"),
    *("and", "minimum", "maximum", "less"),
}


def expressions(terms: Sequence[Term], x: Expr, y: Expr, read: Callable[[Term, Expr, Expr], Expr]) -> list[Expr]:
    """The terms at (x, y). `read` gives the pixel of a tap or a gather, at a column and a row."""
    # What follows from the position alone stays in 32 bits, the one type in which Halide sees a vector's stride.
    indices: set[Term] = set()

    def translate(term: Term, operands: list[Expr]) -> Expr:
        own = TYPES[term.dtype]
        if term.operation in _INDEX_OPERATIONS and not term.is_float and indices.issuperset(term.operands):
            indices.add(term)
            own = TYPES["int32"] if own.bits() < 32 and term.operation != "constant" else own
        match term.operation:
            case "constant":
                return number(term.low, term.dtype)
            case "row" | "column":
                return hl.i32(y if term.operation == "row" else x)
            case "tap":
                return read(term, x + term.offset[1], y + term.offset[0])
            case "gather":
                return read(term, hl.i32(operands[1]), hl.i32(operands[0]))
            case "select":
                return hl.select(operands[0], hl.cast(own, operands[1]), hl.cast(own, operands[2]))
            case "wrap" if operands[0].type().bits() > own.bits():
                # Without the mask, Halide 21 saturates a vector that goes from float64 through int32 to uint8.
                return hl.cast(own, operands[0] & (2 ** own.bits() - 1))
            case "floor_divide" if term not in indices and (factor := _reciprocal(term)):
                return hl.mul_shift_right(hl.cast(own, operands[0]), number(factor, "uint16"), 16)
            case "convert" if gradient := rounded_direction(term):
                return hl.cast(own, direction(gradient, expressions(gradient, x, y, read)))
            case "convert" if square := rounded_root(term):
                return hl.cast(own, root(*expressions(square, x, y, read)))
            case "less":
                return hl.cast(own, operands[0]) < hl.cast(own, operands[1])
        return hl.cast(own, _OPERATIONS[term.operation](*(hl.cast(own, each) for each in operands)))

    return fold(terms, translate)
