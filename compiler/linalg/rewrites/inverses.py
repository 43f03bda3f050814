"""Identities of inverses and determinants."""

from collections.abc import Callable, Iterator
from itertools import permutations, takewhile

from ..algebra import (
    cholesky_factor,
    diagonal_of,
    inverse,
    lu_factors,
    negated,
    product,
    scaled,
    summed,
    total,
)
from ..chains import MAX_SEARCHED_FACTORS
from ..properties import Sign, definiteness, facts, is_triangular
from ..terms import (
    Apply,
    Guarded,
    Inverse,
    Product,
    Scaled,
    Term,
    apply,
    chain,
    factors_of,
    filled,
    is_identity,
    pointwise,
    split_scalar,
    summands_of,
)
from .blocks import block_diagonal_inverse, diagonal_blocks
from .guards import guarded_inverse, if_well_conditioned
from .registry import rule


def _of_each_inverse(term: Term, others: Callable[[Inverse], Iterator[Term]]) -> Iterator[Term]:
    """The term with one of its inverse factors replaced, in each way that `others` gives."""
    factors = factors_of(term)
    if len(factors) <= MAX_SEARCHED_FACTORS:
        for place, factor in enumerate(factors):
            if isinstance(factor, Inverse):
                for other in others(factor):
                    yield product(*factors[:place], other, *factors[place + 1 :])


def _square_cuts(term: Term) -> Iterator[tuple[Term, Term]]:
    factors = factors_of(term)
    for cut in range(1, len(factors) if len(factors) <= MAX_SEARCHED_FACTORS else 0):
        if factors[cut].rows == term.rows:
            yield chain(factors[:cut]), chain(factors[cut:])


@rule("inverse of a product", "solve", Term)
def invert_factors(term: Term) -> Iterator[Term]:
    """(AB)⁻¹ = B⁻¹A⁻¹ for square A and B"""
    return _of_each_inverse(
        term,
        lambda factor: (product(inverse(right), inverse(left)) for left, right in _square_cuts(factor.term)),
    )


@rule("block structure", "solve", Term)
def invert_blocks(term: Term) -> Iterator[Term]:
    return _of_each_inverse(term, lambda factor: filter(None, [block_diagonal_inverse(factor)]))


@rule("change of basis", "solve", Term)
def invert_in_basis(term: Term) -> Iterator[Term]:
    """(QMQᵀ + αI)⁻¹ = Q(M + αI)⁻¹Qᵀ for a square orthogonal Q"""

    def rotated(factor: Inverse) -> Iterator[Term]:
        summands = summands_of(factor.term)
        for shift, other in permutations(summands) if len(summands) == 2 else ():
            match split_scalar(other):
                case scalar, Product((first, *middle, last)) if middle and is_identity(split_scalar(shift)[1]):
                    if facts(first).orthogonal and first.rows == first.columns and last is first.T:
                        yield product(first, inverse(total([scaled(scalar, product(*middle)), shift])), last)

    return _of_each_inverse(term, rotated)


@rule("product of inverses", "solve", Product, guarded=True)
def merge_inverses(term: Product) -> Iterator[Term]:
    """A⁻¹B⁻¹ = (BA)⁻¹, which multiplies their condition numbers."""
    factors = term.factors
    for start in range(len(factors) if len(factors) <= MAX_SEARCHED_FACTORS else 0):
        run = list(takewhile(_is_dense_inverse, factors[start:]))
        for length in range(2, len(run) + 1):
            merged = product(*(factor.parts[0] for factor in reversed(run[:length])))
            one = if_well_conditioned(filled(term.universe, 1), merged)
            yield scaled(one, product(*factors[:start], guarded_inverse(merged), *factors[start + length :]))


def _is_dense_inverse(term: Term) -> bool:
    return isinstance(term, Inverse) and not (term.is_scalar or is_triangular(term) or isinstance(term.term, Guarded))


def _log_of_product(entries: Term) -> Term:
    return summed(pointwise("log", pointwise("abs", entries)), None)


def logdet(matrix: Term) -> Term:
    return apply("logdet", [matrix], ())


@rule("determinant from a factorisation", "solve", Apply)
def factor_determinant(term: Apply) -> Iterator[Term]:
    """The determinant of a triangular matrix is the product of its diagonal."""
    if term.kernel != "logdet":
        return
    matrix, universe = term.arguments[0], term.universe
    if facts(matrix).orthogonal:
        yield filled(universe, 0)
    elif blocks := diagonal_blocks(matrix):
        yield total(map(logdet, blocks))
    elif matrix.is_scalar or is_triangular(matrix):
        yield _log_of_product(diagonal_of(matrix))
    elif isinstance(matrix, Inverse):
        yield negated(logdet(matrix.term))
    elif definiteness(matrix) is Sign.POSITIVE:
        yield scaled(filled(universe, 2), _log_of_product(diagonal_of(cholesky_factor(matrix))))
    elif matrix in universe.inverted or matrix.T in universe.inverted:
        # Only then: a singular matrix has a logdet of −∞, and no factorisation.
        yield _log_of_product(apply("lu_diagonal", [lu_factors(matrix)[0]], (matrix.rows,)))
    if isinstance(matrix, Scaled) and not matrix.is_scalar:
        yield total([scaled(filled(universe, matrix.rows), _log_of_product(matrix.scalar)), logdet(matrix.body)])
    if isinstance(matrix, Product):
        yield from (total(map(logdet, pair)) for pair in _square_cuts(matrix))
