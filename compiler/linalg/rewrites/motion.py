"""Indices and reductions move inward, so that only the wanted entries are computed."""

from collections.abc import Iterator

from ..algebra import diagonal_of, elementwise, product, scaled, sliced, summed, total
from ..chains import MAX_SEARCHED_FACTORS, inverse_root
from ..properties import definiteness, is_diagonal, is_triangular
from ..terms import (
    Apply,
    Diagonal,
    Elementwise,
    Group,
    Inverse,
    Product,
    Scaled,
    Slice,
    Sum,
    Term,
    Transpose,
    chain,
    diagonal_matrix,
    filled,
    identity,
    is_identity,
    pointwise,
    split_scalar,
    wrap,
)
from .blocks import assembled
from .registry import rule
from .sums import distribute, units


def _rows(term: Term, rows: range) -> Term:
    if isinstance(term, Inverse) and term.universe.solve and len(rows) < term.rows:
        # Some rows of an inverse are a solve for some rows of the identity.
        return product(_rows(identity(term.universe, term.rows), rows), term)
    return sliced(term, rows, range(term.columns))


def _columns(term: Term, columns: range) -> Term:
    return _rows(term.T, columns).T


def _broadcast_slice(argument: Term, term: Slice) -> Term:
    rows = term.row_range if argument.rows == term.term.rows else range(1)
    columns = term.column_range if argument.columns == term.term.columns else range(1)
    return sliced(argument, rows, columns)


@rule("pushing indices inward", "motion", Slice)
def push_slice(term: Slice) -> Iterator[Term]:
    """(AB)[i, j] = A[i, :]·B[:, j], and (A + B)[i, j] = A[i, j] + B[i, j]"""
    rows, columns = term.row_range, term.column_range
    match term.term:
        case Product((first, *middle, last)):
            yield product(_rows(first, rows), *middle, _columns(last, columns))
            # A structured end is cheaper applied whole, with its result sliced.
            if is_diagonal(first) and len(rows) < first.rows:
                rest = _rows(product(*middle, last), rows)
                scale = diagonal_matrix(sliced(diagonal_of(first), rows, range(1)))
                yield product(scale, _columns(rest, columns))
        case Sum(summands):
            yield total(sliced(summand, rows, columns) for summand in summands)
        case Scaled(scalar, body):
            yield scaled(scalar, sliced(body, rows, columns))
        case Elementwise(function, arguments):
            yield pointwise(function, *(_broadcast_slice(argument, term) for argument in arguments))
        case Group(inner):
            yield sliced(inner, rows, columns)
        case Inverse() as whole if term.universe.solve:
            unit = identity(term.universe, whole.rows)
            yield product(_rows(unit, rows), whole, _columns(unit, columns))
        case Diagonal(entries) if rows == columns:
            yield diagonal_matrix(sliced(entries, rows, range(1)))
        case Apply("sum", (matrix,), options={"axis": 1}):
            yield summed(sliced(matrix, rows, range(matrix.columns)), 1)
        case Apply("diagonal", (matrix,)):
            yield diagonal_of(sliced(matrix, rows, rows))
        case Transpose(Group() | Apply() as inner):
            yield sliced(inner, columns, rows).T


@rule("pushing indices inward", "motion", Slice, mirrored=True)
def unit_vectors(term: Slice) -> Iterator[Term]:
    """Some adjacent columns of the identity are a smaller identity between two blocks of zeros."""
    universe, whole, columns = term.universe, term.term, term.column_range
    if is_identity(whole) and term.row_range == range(whole.rows) and columns.step == 1 and columns.start:
        above, below = (filled(universe, 0, rows, len(columns)) for rows in (columns.start, whole.rows - columns.stop))
        yield assembled([[above], [identity(universe, len(columns))], [below]])


@rule("pushing reductions inward", "motion", Apply)
def push_diagonal(term: Apply) -> Iterator[Term]:
    """diag(A + B) = diag(A) + diag(B), and likewise through whatever works entry by entry."""
    if term.kernel != "diagonal":
        return
    length = range(term.rows)
    match matrix := term.arguments[0]:
        case _ if matrix.rows != matrix.columns:
            yield diagonal_of(sliced(matrix, length, length))
        case Sum(summands):
            yield total(scaled(scalar, diagonal_of(body)) for scalar, body in map(split_scalar, summands))
        case Scaled(scalar, body):
            yield scaled(scalar, diagonal_of(body))
        case Group(inner):
            yield diagonal_of(inner)
        case Elementwise(function, arguments):
            columns = [each.T if each.rows == 1 else each for each in arguments]
            yield pointwise(function, *(each if each.columns == 1 else diagonal_of(each) for each in columns))
        case Slice():
            yield from map(diagonal_of, push_slice(matrix))
        case Inverse(inner) if term.universe.solve and is_triangular(inner):
            pivots = diagonal_of(inner)
            yield diagonal_of(wrap(Inverse, diagonal_matrix(pivots)))
        case Inverse(inner) if term.universe.solve and definiteness(inner):
            root = inverse_root(inner)
            yield diagonal_of(chain((root, root.T)))
        case Product((first, *middle, last)):
            if is_diagonal(first):
                yield elementwise("multiply", diagonal_of(first), diagonal_of(product(*middle, last)))
            if is_diagonal(last):
                yield elementwise("multiply", diagonal_of(product(first, *middle)), diagonal_of(last))
            if term.universe.rewrite:
                yield from map(diagonal_of, distribute(matrix))


@rule("pushing reductions inward", "motion", Apply)
def push_sum(term: Apply) -> Iterator[Term]:
    """The row sums of AB are A times the row sums of B, and trace(AB) = trace(BA)."""
    if term.kernel != "sum":
        return
    axis = term.options["axis"]
    match inner := term.arguments[0]:
        case Product((*others, last)) if axis == 1:
            yield product(*others, _row_sums(last))
        case Product((first, *middle, last)):
            yield product(_row_sums(first.T).T, *middle, _row_sums(last))
        case Sum() if len(parts := units(inner)) > 1:
            yield total(summed(part, axis) for part in parts)
        case Scaled(scalar, body):
            yield scaled(scalar, summed(body, axis))
        case Inverse() if term.universe.solve:
            yield _row_sums(inner) if axis == 1 else summed(_row_sums(inner), None)
        case Elementwise("multiply", (left, right)) if (left.rows, left.columns) == (
            right.rows,
            right.columns,
        ):
            if left.columns == 1:
                yield product(left.T, right)
            else:
                dots = diagonal_of(product(left, right.T))
                yield dots if axis == 1 else summed(dots, None)
        case Apply("diagonal", (matrix,)) if matrix.rows == matrix.columns:
            yield from _other_traces(matrix)


def _row_sums(term: Term) -> Term:
    if isinstance(term, Inverse) and term.universe.solve:
        return product(term, filled(term.universe, 1, term.rows))
    return summed(term, 1)


def _trace(matrix: Term) -> Term:
    return summed(diagonal_of(matrix), None)


def _other_traces(matrix: Term) -> Iterator[Term]:
    match matrix:
        case Sum(summands):
            yield total(map(_trace, summands))
        case Scaled(scalar, body):
            yield scaled(scalar, _trace(body))
        case Product(factors) if len(factors) <= MAX_SEARCHED_FACTORS:
            for place in range(1, len(factors)):
                yield _trace(product(*factors[place:], *factors[:place]))
