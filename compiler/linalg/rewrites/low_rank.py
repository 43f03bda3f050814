"""Inverting an easy matrix plus a low-rank update, by way of a smaller inverse.

With M = A + α·U·C·V and the small capacitance matrix K = C⁻¹ + α·V·A⁻¹·U, these are exact. In floating
point they are as accurate as the formula as written only if A is well scaled and K well conditioned, so
each carries a run-time test.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..algebra import inverse, negated, product, scaled, total
from ..chains import MAX_SEARCHED_FACTORS
from ..properties import Sign, definiteness, is_diagonal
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
from .guards import guarded_inverse, if_comparable, if_well_conditioned, if_well_scaled
from .inverses import logdet, of_each_inverse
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
        easy = body.term if isinstance(body, Inverse) else body
        return if_well_conditioned(if_well_scaled(scalar, easy), self.capacitance)


def _updates(matrix: Term) -> Iterator[Update]:
    if not isinstance(matrix, Sum) or len(matrix.summands) > MAX_SEARCHED_FACTORS:
        return
    for place, summand in enumerate(matrix.summands):
        base = flat_sum(matrix.summands[:place] + matrix.summands[place + 1 :])
        scalar, update = split_scalar(summand)
        body = split_scalar(base)[1]
        easy = is_diagonal(base) or (isinstance(body, Inverse) and definiteness(body))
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


@rule("Woodbury identity", "solve", Term, guarded=True)
def woodbury(term: Term) -> Iterator[Term]:
    """M⁻¹ = A⁻¹ − α·A⁻¹·U·K⁻¹·V·A⁻¹"""

    def expanded(factor: Inverse) -> Iterator[Term]:
        for update in _updates(factor.term):
            outer, small = update.base_inverse, guarded_inverse(update.capacitance)
            # The subtraction cancels as many digits as the update outweighs the base.
            scalar = update.tested(if_comparable(update.scalar, update.capacitance, update.centre_inverse))
            yield total([outer, negated(scaled(scalar, product(outer, update.left, small, update.right, outer)))])

    return of_each_inverse(term, expanded)


@rule("push-through identity", "solve", Product, guarded=True, mirrored=True)
def push_through(term: Product) -> Iterator[Term]:
    """M⁻¹·U = A⁻¹·U·K⁻¹·C⁻¹"""
    factors = term.factors
    for place, factor in enumerate(factors if len(factors) <= MAX_SEARCHED_FACTORS else ()):
        for update in _updates(factor.term) if isinstance(factor, Inverse) else ():
            after = place + 1 + len(factors_of(update.left))
            if factors[place + 1 : after] == factors_of(update.left):
                small = guarded_inverse(update.capacitance)
                pushed = update.base_inverse, update.left, small, update.centre_inverse
                one = update.tested(filled(term.universe, 1))
                yield scaled(one, product(*factors[:place], *pushed, *factors[after:]))


@rule("determinant lemma", "solve", Apply, guarded=True)
def determinant_lemma(term: Apply) -> Iterator[Term]:
    """det M = det A · det K / det C⁻¹"""
    if term.kernel == "logdet" and definiteness(term.arguments[0]) is Sign.POSITIVE:
        for update in _updates(term.arguments[0]):
            if definiteness(update.base) is Sign.POSITIVE and definiteness(update.capacitance) is Sign.POSITIVE:
                small = update.tested(logdet(wrap(Guarded, update.capacitance)))
                yield total([logdet(update.base), small, negated(logdet(update.centre_inverse))])
