"""What the operands' declarations prove about a term, and nothing more.

Symmetry is not among these facts: a term is symmetric when transposing it gives the same term.
"""

from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple

from .terms import (
    Apply,
    Diagonal,
    Elementwise,
    Filled,
    Group,
    Inverse,
    Product,
    Scaled,
    Slice,
    Sum,
    Term,
    Transpose,
    Wrapper,
)


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


class Facts(NamedTuple):
    # How many diagonals below and above the main one may hold anything but zeros.
    below: int
    above: int
    # Of the eigenvalues of a symmetric matrix, or of the entries of a vector or scalar.
    sign: Sign = Sign.UNKNOWN
    # Its columns are orthonormal, or its rows if it is wide.
    orthogonal: bool = False


def declared(rows: int, columns: int, properties: Collection[str]) -> tuple[Facts, bool]:
    """The facts that these properties give, and whether they make it symmetric."""
    below, above = rows - 1, columns - 1
    if "tridiagonal" in properties:
        below, above = min(below, 1), min(above, 1)
    if "diagonal" in properties or "upper_triangular" in properties:
        below = 0
    if "diagonal" in properties or "lower_triangular" in properties:
        above = 0
    symmetric = any(name in properties for name in ("symmetric", "spd", "spsd"))
    if symmetric:
        below = above = min(below, above)
    sign = Sign.UNKNOWN
    if rows == columns and ("spd" in properties or "positive" in properties):
        sign = Sign.POSITIVE
    elif "spsd" in properties:
        sign = Sign.NONNEGATIVE
    symmetric = symmetric or (rows == columns and below == 0 == above)
    return Facts(below, above, sign, "orthogonal" in properties), symmetric


def facts(term: Term) -> Facts:
    if term.known is None:
        below, above, sign, orthogonal = _infer(term)
        below, above = max(0, min(below, term.rows - 1)), max(0, min(above, term.columns - 1))
        term.known = Facts(below, above, sign, orthogonal)
    known: Facts = term.known
    return known


def is_diagonal(term: Term) -> bool:
    return term.rows == term.columns > 1 and facts(term)[:2] == (0, 0)


def is_triangular(term: Term) -> bool:
    return term.rows == term.columns > 1 and 0 in facts(term)[:2]


def is_tridiagonal(term: Term) -> bool:
    return term.rows == term.columns > 3 and max(facts(term)[:2]) <= 1


def definiteness(term: Term) -> Sign:
    """Of a square matrix. One that is semidefinite and also inverted is definite."""
    if term.rows != term.columns:
        return Sign.UNKNOWN
    sign = facts(term).sign
    return Sign.POSITIVE if sign and term in term.universe.inverted else sign


def is_palindrome(factors: Sequence[Term]) -> bool:
    return all(factors[place].T is factors[-1 - place] for place in range((len(factors) + 1) // 2))


def _sign_of_number(value: float) -> Sign:
    return Sign((value >= 0) + (value > 0))


def _infer(term: Term) -> Facts:
    dense = Facts(term.rows, term.columns)
    thin = term.is_vector
    match term:
        case Product(factors):
            return _of_product(term, factors)
        case Transpose(inner):
            known = facts(inner)
            return known._replace(below=known.above, above=known.below)
        case Sum(summands):
            parts = [facts(summand) for summand in summands]
            signs = [part.sign for part in parts]
            sign = max(signs) if all(signs) else Sign.UNKNOWN
            return Facts(max(part.below for part in parts), max(part.above for part in parts), sign)
        case Scaled(scalar, body):
            known = facts(body)
            return Facts(known.below, known.above, min(facts(scalar).sign, known.sign))
        case Inverse(inner):
            known = facts(inner)
            sign = Sign.POSITIVE if known.sign else Sign.UNKNOWN
            return Facts(known.below and term.rows, known.above and term.rows, sign, known.orthogonal)
        case Wrapper(inner) | Group(inner):
            return facts(inner)
        case Filled(value):
            if thin:
                return dense._replace(sign=_sign_of_number(value))
            return Facts(0, 0) if value == 0 else dense
        case Diagonal(entries):
            return Facts(0, 0, facts(entries).sign)
        case Slice(inner, rows, columns):
            return _of_slice(facts(inner), inner.is_vector, rows, columns)
        case Elementwise():
            return _of_elementwise(term, thin)
        case Apply("potrf" | "cholesky"):
            return Facts(term.rows, 0)
        case Apply("diagonal", (inner,)) if inner.rows == inner.columns:
            return dense._replace(sign=facts(inner).sign)
        case Apply("norm") if thin:
            return dense._replace(sign=Sign.NONNEGATIVE)
    return dense


def _of_product(term: Term, factors: Sequence[Term]) -> Facts:
    below = above = 0
    orthogonal = True
    for factor in factors:
        known = facts(factor)
        below += known.below
        above += known.above
        orthogonal = orthogonal and known.orthogonal and factor.rows == factor.columns
    sign = Sign.UNKNOWN
    # M·C·Mᵀ is semidefinite if C is; whether it is definite depends on the rank of M.
    if term.rows == term.columns and is_palindrome(factors):
        centre = facts(factors[len(factors) // 2]).sign if len(factors) % 2 else Sign.POSITIVE
        sign = min(centre, Sign.NONNEGATIVE)
    return Facts(below, above, sign, orthogonal)


def _of_slice(whole: Facts, of_vector: bool, rows: range, columns: range) -> Facts:
    sign = whole.sign if of_vector or rows == columns else Sign.UNKNOWN
    if rows.step == 1 == columns.step:
        shift = rows.start - columns.start
        return Facts(whole.below - shift, whole.above + shift, sign)
    return Facts(len(rows), len(columns), sign)


def _of_elementwise(term: Elementwise, thin: bool) -> Facts:
    below, above = term.rows, term.columns
    parts = [facts(argument) for argument in term.arguments]
    whole = [facts(each) for each in term.arguments if (each.rows, each.columns) == (term.rows, term.columns)]
    if term.function == "multiply":
        below = min((part.below for part in whole), default=below)
        above = min((part.above for part in whole), default=above)
    sign = min(part.sign for part in parts)
    if not thin:
        # Schur: the elementwise product of semidefinite matrices is semidefinite.
        schur = term.function == "multiply" and len(whole) == 2
        return Facts(below, above, sign if schur else Sign.UNKNOWN)
    match term.function, term.arguments:
        case "power", (_, Filled(exponent)) if exponent % 2 == 0:
            sign = max(parts[0].sign, Sign.NONNEGATIVE)
        case "multiply", (left, right) if left is right:
            sign = max(sign, Sign.NONNEGATIVE)
        case "power" | "sqrt", _:
            sign = parts[0].sign
        case "exp" | "abs", _:
            sign = Sign.NONNEGATIVE
        case "log" | "subtract", _:
            sign = Sign.UNKNOWN
    return Facts(below, above, sign)
