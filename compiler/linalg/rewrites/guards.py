"""Run-time tests for rewrites that are accurate only for some values.

Each test rides on a part of the rewritten term. It hands that part on, or fails: by raising where
the framework can, else by giving NaN. Either way the plan's fallback runs.
"""

from collections.abc import Sequence
from math import sqrt

from ..algebra import diagonal_of, inverse, product, scaled
from ..properties import definiteness
from ..terms import Guarded, Term, apply, filled, is_identity, pointwise, probe, split_scalar, wrap

# How far a matrix's diagonal entries, or its typical and smallest singular values, may lie apart.
_MAX_SPREAD = 100
# How much smaller than one of its terms a sum may turn out.
_MAX_CANCELLATION = 50


def _require(result: Term, value: Term, factor: float, limit: Term) -> Term:
    """`result`, provided that value ≤ factor·limit."""
    shape = () if result.is_scalar else (result.rows,) if result.columns == 1 else (result.rows, result.columns)
    return apply("require", [result, value, scaled(filled(result.universe, factor), limit)], shape, [shape, (), ()])


def _reduced(kernel: str, term: Term) -> Term:
    shape = (term.rows,) if term.columns == 1 else (term.rows, term.columns)
    return apply(kernel, [term], (), [shape], axis=None)


def _diagonal(matrix: Term) -> Term:
    return diagonal_of(wrap(Guarded, matrix))


def _largest(matrix: Term) -> Term:
    """A definite matrix has its largest entry on its diagonal."""
    return _reduced("largest", _diagonal(matrix) if definiteness(matrix) else wrap(Guarded, matrix))


def guarded_inverse(matrix: Term) -> Term:
    """No other rewrite takes it apart, so its test and its uses share one factorisation."""
    return inverse(wrap(Guarded, matrix))


def if_well_conditioned(result: Term, matrix: Term) -> Term:
    """Two steps of inverse iteration estimate the smallest singular value, at the cost of two solves."""
    if matrix.is_scalar:
        return result
    universe, solver = matrix.universe, guarded_inverse(matrix)
    once = wrap(Guarded, product(solver, probe(universe, matrix.rows)))
    smallest = pointwise("divide", _reduced("norm", once), _reduced("norm", product(solver.T, once)))
    if definiteness(matrix):
        return _require(result, _largest(matrix), _MAX_SPREAD, smallest)
    return _require(result, _reduced("norm", wrap(Guarded, matrix)), _MAX_SPREAD * sqrt(matrix.rows), smallest)


def if_well_scaled(result: Term, matrix: Term) -> Term:
    body = split_scalar(matrix)[1]
    if is_identity(body):
        return result
    return _require(result, _reduced("largest", _diagonal(body)), _MAX_SPREAD, _reduced("smallest", _diagonal(body)))


def unless_cancelled(total: Term, terms: Sequence[Term]) -> Term:
    """Sizes are measured on one vector, which forms none of the terms."""

    def size(term: Term) -> Term:
        return _reduced("norm", term if term.columns == 1 else product(term, probe(term.universe, term.columns)))

    result = whole = wrap(Guarded, total)
    for term in terms:
        result = _require(result, size(term), _MAX_CANCELLATION, size(whole))
    return result
