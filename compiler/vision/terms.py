"""The arithmetic of one pixel: the small set of typed operations that every engine lowers.

Integers are exact and never overflow. Each term knows its range, and is computed in the narrowest type that holds it;
only `wrap` and `saturate` lose anything. Floats are IEEE, rounded after every operation.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, TypeVar

from .ranges import INTEGER_LIMITS, RULES, Numbers

if TYPE_CHECKING:
    from .planes import Plane

Item = TypeVar("Item")


# Never changed, but not frozen: that would make each of a graph's thousands four times as slow to build.
@dataclass(eq=False, repr=False, slots=True)
class Term:
    # One of `RULES`, or a leaf: `constant`, `row`, `column`, `tap` (a fixed offset) or `gather` (any position).
    operation: str
    operands: tuple["Term", ...]
    low: float
    high: float
    # The type that the operands are brought to, and the result's. A comparison gives a truth value instead.
    dtype: str
    plane: "Plane | None" = None
    offset: tuple[int, int] = (0, 0)
    channel: int = 0

    @property
    def is_float(self) -> bool:
        return self.dtype.startswith("float")

    @property
    def is_centre(self) -> bool:
        """Whether it reads a plane at the very position being computed."""
        return self.operation == "tap" and self.offset == (0, 0)

    def with_operands(self, operands: Sequence["Term"]) -> "Term":
        return replace(self, operands=tuple(operands)) if operands else self

    def __add__(self, other: "Operand") -> "Term":
        return self if other == 0 else apply("add", self, other)

    __radd__ = __add__

    def __sub__(self, other: "Operand") -> "Term":
        return apply("subtract", self, other)

    def __rsub__(self, other: float) -> "Term":
        return apply("subtract", other, self)

    def __neg__(self) -> "Term":
        return 0 - self

    def __mul__(self, other: "Operand") -> "Term":
        if other is self:
            return apply("square", self)
        return self if other == 1 else apply("multiply", self, other)

    __rmul__ = __mul__

    def __floordiv__(self, divisor: "Term | int") -> "Term":
        """The divisor must always be positive."""
        if isinstance(divisor, int) and divisor.bit_count() == 1:
            return self >> divisor.bit_length() - 1
        return apply("floor_divide", self, divisor)

    def __truediv__(self, divisor: "Operand") -> "Term":
        """Of floats. The divisor's range must not hold 0."""
        return apply("divide", self, divisor)

    def __rshift__(self, bits: int) -> "Term":
        # Shifting by a type's whole width is undefined in most engines.
        bits = min(bits, int(max(-self.low - 1, self.high)).bit_length())
        if self.low >= 0 and not int(self.high) >> bits:
            return constant(0)
        return apply("shift_right", self, bits) if bits else self

    def __abs__(self) -> "Term":
        return self if self.low >= 0 else apply("absolute", self)

    def __lt__(self, other: "Operand") -> "Term":
        return apply("less", self, other)

    def __gt__(self, other: "Operand") -> "Term":
        return apply("less", other, self)


Operand = Term | float


class OutOfRange(ArithmeticError):
    """No integer type holds a term."""


def float32(value: float) -> float:
    """Rounded to single precision."""
    return float(struct.unpack("f", struct.pack("f", value))[0]) if abs(value) < 3.4e38 else value


def integer_type(low: float, high: float) -> str:
    for dtype, (least, most) in INTEGER_LIMITS.items():
        if least <= low and high <= most:
            return dtype
    raise OutOfRange


def constant(value: Operand, dtype: str = "float64") -> Term:
    """`dtype` is for a float."""
    if isinstance(value, Term):
        return value
    if isinstance(value, int):
        return Term("constant", (), value, value, integer_type(value, value))
    value = float32(value) if dtype == "float32" else value
    return Term("constant", (), value, value, dtype)


def apply(operation: str, *operands: Operand, dtype: str | None = None) -> Term:
    """A number among the operands takes the type of the floats beside it."""
    if dtype is None:
        for each in operands[1:] if operation == "select" else operands:
            if isinstance(each, Term) and each.is_float:
                dtype = max(dtype or "", each.dtype)
    if dtype is None and any(isinstance(each, float) for each in operands):
        dtype = "float64"
    terms = tuple([each if isinstance(each, Term) else constant(each, dtype or "float64") for each in operands])
    ranges = [(each.low, each.high) for each in terms]
    if dtype == "float32":
        low, high = map(float32, RULES[operation](Numbers, *((float32(a), float32(b)) for a, b in ranges)))
    else:
        low, high = RULES[operation](Numbers, *ranges)
    if dtype is None:
        ends = sum(ranges, (low, high))
        dtype = integer_type(min(ends), max(ends))
    if low == high and operation != "less":
        return constant(float(low) if dtype.startswith("float") else int(low), dtype)
    return Term(operation, terms, low, high, dtype)


def minimum(*operands: Operand) -> Term:
    def lesser(a: Term, b: Term) -> Term:
        return a if a.high <= b.low else apply("minimum", a, _bare(b))

    return reduce(lesser, map(constant, operands))


def maximum(*operands: Operand) -> Term:
    def greater(a: Term, b: Term) -> Term:
        return a if a.low >= b.high else apply("maximum", a, _bare(b))

    return reduce(greater, map(constant, operands))


def _bare(term: Term) -> Operand:
    return term.low if term.operation == "constant" else term


def distance(a: Operand, b: Operand) -> Term:
    """|a − b|, without the wider type that the difference needs."""
    return apply("distance", a, b)


def select(condition: Term, chosen: Operand, otherwise: Operand) -> Term:
    if condition.low == condition.high:
        return constant(chosen if condition.low else otherwise)
    return apply("select", condition, chosen, otherwise)


def to_float(term: Term, dtype: str) -> Term:
    return apply("convert", term, dtype=dtype)


def to_integer(term: Term, rounding: str) -> Term:
    """`rounding` is `floor`, `trunc`, or `rint` for the nearest with ties to even."""
    whole = apply("trunc" if rounding == "floor" and term.low >= 0 else rounding, term)
    low, high = int(whole.low), int(whole.high)
    if low == high:
        return constant(low)
    # Every engine's conversion truncates, and is fastest to int32.
    dtype = "int32" if max(-low, high) < 2**31 else integer_type(min(low, -1), high)
    return Term("convert", whole.operands if whole.operation == "trunc" else (whole,), low, high, dtype)


def truncated(term: Term, divisor: int) -> Term:
    """The quotient, towards zero as in C."""
    return (select(term < 0, term + (divisor - 1), term) if term.low < 0 else term) // divisor


def saturate(term: Term, dtype: str) -> Term:
    least, most = INTEGER_LIMITS[dtype]
    return maximum(minimum(term, most), least)


def wrap(term: Term, dtype: str) -> Term:
    least, most = INTEGER_LIMITS[dtype]
    if least <= term.low and term.high <= most:
        return term
    low, high = RULES["wrap"](Numbers, (term.low, term.high), (least, least), (most, most))
    return constant(low) if low == high else Term("wrap", (term, constant(least), constant(most)), low, high, dtype)


def operands_first(roots: Iterable[Item], operands: Callable[[Item], Sequence[Item]]) -> list[Item]:
    """Everything that the roots depend on, each once and after its operands. No depth overflows the stack."""
    order: dict[Item, None] = {}
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        item, expanded = pending.pop()
        if expanded:
            order[item] = None
        elif item not in order:
            pending.append((item, True))
            pending += [(each, False) for each in reversed(operands(item)) if each not in order]
    return list(order)


def walk(roots: Iterable[Term]) -> list[Term]:
    return operands_first(roots, lambda term: term.operands)


def fold(roots: Sequence[Term], translate: Callable[[Term, list[Item]], Item]) -> list[Item]:
    """Translates each term once, given its translated operands."""
    done: dict[Term, Item] = {}
    for term in walk(roots):
        done[term] = translate(term, [done[each] for each in term.operands])
    return [done[root] for root in roots]
