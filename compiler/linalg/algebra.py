"""Constructors that simplify. Each applies only the identities that can never make a plan worse."""

import math
from collections.abc import Iterable

from .properties import Sign, facts, is_diagonal
from .terms import (
    Diagonal,
    Filled,
    Group,
    Guarded,
    Inverse,
    Nonsingular,
    Product,
    Scaled,
    Slice,
    Sum,
    Term,
    Transpose,
    apply,
    chain,
    diagonal_matrix,
    factors_of,
    filled,
    flat_sum,
    identity,
    is_identity,
    is_number,
    multiple,
    pointwise,
    split_scalar,
    summands_of,
    window,
    wrap,
)

# Literals are merged only while their product is far inside the range of float32.
_SAFE_MAGNITUDE = 1e30


def _is_safe(value: float) -> bool:
    return value == 0 or 1 / _SAFE_MAGNITUDE < abs(value) < _SAFE_MAGNITUDE


def _split_literal(scalar: Term) -> tuple[float, Term | None]:
    match scalar:
        case Filled(value):
            return value, None
        case Scaled(Filled(value), body):
            return value, body
    return 1, scalar


def scaled(scalar: Term, body: Term) -> Term:
    universe = body.universe
    if is_number(scalar, 1) or is_number(body, 0):
        return body
    if is_number(scalar, 0) and (universe.structure or universe.cse or universe.rewrite):
        return filled(universe, 0, body.rows, body.columns)
    if body.is_scalar:
        (one, left), (other, right) = _split_literal(scalar), _split_literal(body)
        if not _is_safe(one * other):
            return multiple(scalar, body)
        rest = pointwise("multiply", left, right) if left and right else left or right
        literal = filled(universe, one * other)
        return literal if rest is None else rest if one * other == 1 else multiple(literal, rest)
    if isinstance(body, Scaled) and _is_safe(_split_literal(scalar)[0] * _split_literal(body.scalar)[0]):
        return scaled(scaled(scalar, body.scalar), body.body)
    return multiple(scalar, body)


def negated(term: Term) -> Term:
    return scaled(filled(term.universe, -1), term)


def product(*parts: Term) -> Term:
    universe = parts[0].universe
    rows, columns = parts[0].rows, parts[-1].columns
    scalar = filled(universe, 1)
    factors: list[Term] = []
    for part in parts:
        if isinstance(part, Scaled) and universe.moves_scalars:
            scalar, part = scaled(scalar, part.scalar), part.body
        if isinstance(part, Filled) and part.value == 0:
            return filled(universe, 0, rows, columns)
        if universe.uses_properties:
            for factor in factors_of(part):
                _append(factors, factor)
        else:
            factors += factors_of(part)
    if not factors:
        return scaled(scalar, identity(universe, rows))
    if rows == 1 == columns and universe.cse:
        # A scalar is its own transpose, so yᵀAx and xᵀAᵀy are one term.
        mirrored = tuple(factor.T for factor in reversed(factors))
        if (Product, mirrored) in universe.terms:
            factors = list(mirrored)
    return scaled(scalar, chain(factors))


def _append(factors: list[Term], factor: Term) -> None:
    """Put a factor at the end of a product, unless it is the identity or cancels what is there."""
    universe = factor.universe
    if is_identity(factor):
        return
    factors.append(factor)
    if len(factors) < 2:
        return
    previous = factors[-2]
    if cancelled := _cancelling_tail(factors):
        del factors[-cancelled:]
        universe.simplifications["cancellation"] = None
    elif universe.structure and universe.chain and is_diagonal(factor) and is_diagonal(previous):
        entries = elementwise("multiply", diagonal_of(previous), diagonal_of(factor))
        factors[-2:] = [diagonal_matrix(entries)]


def _cancelling_tail(factors: list[Term]) -> int:
    """How many of the last factors multiply to the identity: QᵀQ, M·M⁻¹ or M⁻¹·M."""
    last = factors[-1]
    if last.rows >= last.columns and facts(last).orthogonal and factors[-2] is last.T:
        return 2
    if not last.universe.solve:
        return 0
    if isinstance(last, Inverse):
        inner = factors_of(last.term)
        if tuple(factors[-1 - len(inner) : -1]) == inner:
            return len(inner) + 1
    for length in range(1, min(len(factors), 8)):
        earlier = factors[-1 - length]
        if isinstance(earlier, Inverse) and factors_of(earlier.term) == tuple(factors[-length:]):
            return length + 1
    return 0


def total(parts: Iterable[Term]) -> Term:
    """The sum of terms of one shape. It is flat, but rounds as the parts do: x + (a − b) is not (x + a) − b."""
    terms = list(parts)
    universe, rows, columns = terms[0].universe, terms[0].rows, terms[0].columns
    summands: list[Term] = []
    for term in terms:
        if len(summands) == 1 and isinstance(term, Sum):
            summands[:0] = term.summands
        elif summands and sum(each.is_plain for each in summands_of(term)) > 1:
            summands.append(wrap(Group, term))
        else:
            summands += summands_of(term)
    if universe.cse or universe.rewrite:
        summands = _collect_like_terms(summands)
    summands = [summand for summand in summands if not is_number(summand, 0)]
    return flat_sum(summands) if summands else filled(universe, 0, rows, columns)


def _collect_like_terms(summands: list[Term]) -> list[Term]:
    """αM + βM = (α + β)M"""
    alike: dict[Term, list[int]] = {}
    for place, summand in enumerate(summands):
        alike.setdefault(summand.body if isinstance(summand, Scaled) else summand, []).append(place)
    collected = dict(enumerate(summands))
    for body, places in alike.items():
        if len(places) == 1:
            continue
        scalars = [split_scalar(summands[place])[0] for place in places]
        literal = math.fsum(scalar.value for scalar in scalars if isinstance(scalar, Filled))
        others = [scalar for scalar in scalars if not isinstance(scalar, Filled)]
        scalar = total([*others, filled(body.universe, literal)])
        # Exact values may cancel exactly on the way: A − B + εA is not (1 + ε)A − B.
        if not body.is_plain or places[-1] < len(places) or is_number(scalar, 0):
            body.universe.simplifications["like terms"] = None
            for place in places[1:]:
                del collected[place]
            collected[places[0]] = scaled(scalar, body)
    return list(collected.values())


def inverse(term: Term, asserted: bool = True) -> Term:
    """Unless `asserted`, the term may turn out singular, and the plan must have another to fall back on."""
    universe = term.universe
    if asserted:
        universe.inverted.add(term)
    if not universe.solve:
        return wrap(Inverse, term)
    match term:
        case Inverse(inner):
            return inner
        case Filled(value) if term.is_scalar and value and _is_safe(value):
            return filled(universe, 1 / value)
        case Scaled(scalar, body) if not term.is_scalar:
            return scaled(inverse(scalar, asserted), inverse(body, asserted))
        case _ if is_identity(term):
            return term
        case _ if facts(term).orthogonal:
            universe.simplifications["orthogonal inverse"] = None
            return term.T
    return wrap(Inverse, term)


def pivots(term: Term) -> Term:
    """The entries of a diagonal matrix or a scalar that is about to be divided by."""
    entries = term if term.is_scalar else diagonal_of(term)
    declared_positive = facts(entries).sign is Sign.POSITIVE and not entries.parts
    return entries if declared_positive else wrap(Nonsingular, entries)


def elementwise(function: str, *arguments: Term) -> Term:
    universe = arguments[0].universe
    match function, arguments:
        case "multiply", (left, right) if left.is_scalar or right.is_scalar:
            return scaled(left, right) if left.is_scalar else scaled(right, left)
        case "multiply", (Filled(value) as constant, other) | (other, Filled(value) as constant) if (
            constant.rows <= other.rows and constant.columns <= other.columns
        ):
            return scaled(filled(universe, value), other)
        case "divide", (left, Filled(value) as right) if right.is_scalar and value and _is_safe(value):
            if universe.moves_scalars:
                return scaled(filled(universe, 1 / value), left)
        case "divide", (left, right) if right.is_scalar and not left.is_scalar:
            if universe.moves_scalars:
                return scaled(pointwise("divide", filled(universe, 1), right), left)
        case "add" | "subtract", (left, right) if (left.rows, left.columns) == (right.rows, right.columns):
            return total([left, right if function == "add" else negated(right)])
    return pointwise(function, *arguments)


def diagonal_of(term: Term) -> Term:
    """As a column. A diagonal matrix is worked out entry by entry, and never formed."""
    universe, length = term.universe, min(term.rows, term.columns)
    match term:
        case _ if length == 1:
            return sliced(term, range(1), range(1))
        case Transpose(inner):
            return diagonal_of(inner)
        case Diagonal(entries) if universe.uses_properties or universe.motion:
            return entries
        case Filled(value):
            return filled(universe, value, length)
        case _ if not (universe.uses_properties and is_diagonal(term)):
            pass
        case Scaled(scalar, body):
            return scaled(scalar, diagonal_of(body))
        case Sum(summands):
            return total(map(diagonal_of, summands))
        case Product(factors) if all(map(is_diagonal, factors)):
            return elementwise("multiply", diagonal_of(chain(factors[:-1])), diagonal_of(factors[-1]))
        case Inverse(inner):
            return pointwise("divide", filled(universe, 1), pivots(inner))
        case Group(inner) | Guarded(inner):
            return diagonal_of(inner)
    return apply("diagonal", [term], (length,))


def bands(term: Term) -> list[Term]:
    """The diagonals below, on and above the main one, as columns. A sum of such matrices is never formed."""
    match term:
        case Scaled(scalar, body):
            return [scaled(scalar, band) for band in bands(body)]
        case Sum(summands):
            return [total(parts) for parts in zip(*map(bands, summands), strict=True)]
    early, late = range(term.rows - 1), range(1, term.rows)
    zeros = filled(term.universe, 0, len(early))
    below = diagonal_of(sliced(term, late, early)) if facts(term).below else zeros
    above = diagonal_of(sliced(term, early, late)) if facts(term).above else zeros
    return [below, diagonal_of(term), above]


def sliced(term: Term, rows: range, columns: range) -> Term:
    if (rows, columns) == (range(term.rows), range(term.columns)):
        return term
    match term:
        case Filled(value):
            return filled(term.universe, value, len(rows), len(columns))
        case Slice(inner, outer_rows, outer_columns):
            return sliced(inner, _compose(outer_rows, rows), _compose(outer_columns, columns))
    return window(term, _plain(rows), _plain(columns))


def _compose(outer: range, inner: range) -> range:
    start, step = outer[inner[0]], outer.step * inner.step
    return range(start, start + step * len(inner), step)


def _plain(indices: range) -> range:
    """One spelling for each run of indices, since a single index has no step."""
    step = indices.step if len(indices) > 1 else 1
    return range(indices[0], indices[-1] + (1 if step > 0 else -1), step)


def summed(term: Term, axis: int | None) -> Term:
    """The sums along an axis, which keeps length 1."""
    if axis == 0:
        return summed(term.T, 1).T
    if term.is_scalar or (axis == 1 and term.columns == 1):
        return term
    if axis == 1 and term.rows > 1:
        return apply("sum", [term], (term.rows,), axis=1)
    if term.rows == 1:
        term = term.T
    return apply("sum", [term], (), [(term.rows,) if term.columns == 1 else (term.rows, term.columns)], axis=None)


def cholesky_factor(term: Term, optional: bool = False) -> Term:
    """The lower triangular L with L·Lᵀ = term. An optional one is a shortcut that the formula can do without."""
    if optional and term not in term.universe.inverted:
        return apply("potrf", [term], (term.rows, term.columns), optional=True)
    return apply("potrf", [term], (term.rows, term.columns))


def lu_factors(term: Term, tridiagonal: bool = False) -> tuple[Term, bool]:
    """One factorisation serves a matrix and its transpose; the flag says that it is the transpose's."""
    flipped = term.T.serial < term.serial
    matrix, shape = term.T if flipped else term, (term.rows, term.columns)
    if tridiagonal:
        return apply("gttrf", bands(matrix), shape, [(band.rows,) for band in bands(matrix)]), flipped
    return apply("getrf", [matrix], shape), flipped
