"""Inverting an easy matrix plus a low-rank update, by way of a smaller inverse.

With M = A + α·U·C·V and the small capacitance matrix K = C⁻¹ + α·V·A⁻¹·U, these are exact. In floating
point they are as accurate as the formula as written only if A is well scaled and K well conditioned, so
each carries a run-time test.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..algebra import inverse, negated, product, scaled, total
from ..chains import MAX_SEARCHED_FACTORS
from ..properties import Sign, definiteness, is_diagonal, is_triangular, is_tridiagonal
from ..terms import (
    Apply,
    Guarded,
    Inverse,
    Product,
    Sum,
    Term,
    chain,
    factors_of,
    filled,
    flat_sum,
    identity,
    split_scalar,
    wrap,
)
from .guards import guarded_inverse, if_well_conditioned, if_well_scaled, unless_cancelled
from .inverses import logdet
from .registry import rule


class Update(NamedTuple):
    base: Term
    scalar: Term
    left: Term
    centre_inverse: Term
    right: Term

    @property
    def base_inverse(self) -> Term:
        return inverse(self.base, asserted=False)

    @property
    def capacitance(self) -> Term:
        return total([self.centre_inverse, scaled(self.scalar, product(self.right, self.base_inverse, self.left))])

    def tested(self, scalar: Term) -> Term:
        body = split_scalar(self.base)[1]
        if isinstance(body, Inverse) or is_diagonal(body):
            scalar = if_well_scaled(scalar, body.term if isinstance(body, Inverse) else body)
        else:
            scalar = if_well_conditioned(scalar, body)
        return if_well_conditioned(scalar, self.capacitance)


def _updates(matrix: Term) -> Iterator[Update]:
    if not isinstance(matrix, Sum) or len(matrix.summands) > MAX_SEARCHED_FACTORS:
        return
    for place, summand in enumerate(matrix.summands):
        base = flat_sum(matrix.summands[:place] + matrix.summands[place + 1 :])
        scalar, update = split_scalar(summand)
        body = split_scalar(base)[1]
        easy = is_triangular(base) or is_tridiagonal(base) or (isinstance(body, Inverse) and definiteness(body))
        if not (easy and isinstance(update, Product) and len(update.factors) <= MAX_SEARCHED_FACTORS):
            continue
        factors = update.factors
        for cut, factor in enumerate(factors):
            if not cut or factor.rows >= matrix.rows:
                continue
            left = chain(factors[:cut])
            yield Update(base, scalar, left, identity(matrix.universe, factor.rows), chain(factors[cut:]))
            invertible = isinstance(factor, Inverse) or definiteness(factor) is Sign.POSITIVE
            if invertible and cut < len(factors) - 1:
                yield Update(base, scalar, left, inverse(factor, asserted=False), chain(factors[cut + 1 :]))


def _inverted_updates(factors: Sequence[Term]) -> Iterator[tuple[int, Update]]:
    for place, factor in enumerate(factors if len(factors) <= MAX_SEARCHED_FACTORS else ()):
        for update in _updates(factor.term) if isinstance(factor, Inverse) else ():
            yield place, update


@rule("Woodbury identity", "solve", Term, guarded=True)
def woodbury(term: Term) -> Iterator[Term]:
    """M⁻¹ = A⁻¹ − α·A⁻¹·U·K⁻¹·V·A⁻¹"""
    factors = factors_of(term)
    for place, update in _inverted_updates(factors):
        before, after, outer = factors[:place], factors[place + 1 :], update.base_inverse
        lead = product(*before, outer, *after)
        middle = update.left, guarded_inverse(update.capacitance), update.right
        correction = scaled(update.tested(update.scalar), product(*before, outer, *middle, outer, *after))
        yield unless_cancelled(total([lead, negated(correction)]), [lead])


@rule("push-through identity", "solve", Product, guarded=True, mirrored=True)
def push_through(term: Product) -> Iterator[Term]:
    """M⁻¹·U = A⁻¹·U·K⁻¹·C⁻¹"""
    factors = term.factors
    for place, update in _inverted_updates(factors):
        after = place + 1 + len(factors_of(update.left))
        if factors[place + 1 : after] == factors_of(update.left):
            pushed = update.base_inverse, update.left, guarded_inverse(update.capacitance), update.centre_inverse
            yield scaled(update.tested(filled(term.universe, 1)), product(*factors[:place], *pushed, *factors[after:]))


@rule("determinant lemma", "solve", Apply, guarded=True)
def determinant_lemma(term: Apply) -> Iterator[Term]:
    """det M = det A · det K / det C⁻¹"""
    for update in _updates(term.arguments[0]) if term.kernel == "logdet" else ():
        small = update.tested(logdet(wrap(Guarded, update.capacitance)))
        yield total([logdet(update.base), small, negated(logdet(update.centre_inverse))])
