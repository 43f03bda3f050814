"""Distributing and factoring."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from itertools import product as every_choice
from math import prod

from ..algebra import product, scaled, total
from ..chains import MAX_SEARCHED_FACTORS
from ..terms import (
    Group,
    Product,
    Scaled,
    Sum,
    Term,
    chain,
    factors_of,
    filled,
    flat_sum,
    identity,
    is_number,
    multiple,
    split_scalar,
    summands_of,
    wrap,
)
from .guards import unless_cancelled
from .registry import rule

_MAX_EXPANDED_SUMMANDS = 12


def units(term: Term) -> Sequence[Term]:
    """The parts that a sum may be distributed over.

    Plain summands stay together: taking them apart saves nothing, and (A − B)·x is accurate for A ≈ B
    where A·x − B·x is not.
    """
    if not isinstance(term, Sum):
        return [term]
    plain = [summand for summand in term.summands if summand.is_plain]
    others = [summand for summand in term.summands if not summand.is_plain]
    return [flat_sum(plain), *others] if plain else others


def _sums_in(term: Term) -> int:
    return sum(len(units(factor)) > 1 for factor in factors_of(split_scalar(term)[1]))


@rule("distributing", "rewrite", Product)
def distribute(term: Product) -> Iterator[Term]:
    """X(A + B)Y = XAY + XBY

    A side with a sum of its own is computed first, as a whole. Its rounding errors then pass through
    A + B as they do in the formula, which is what makes (I − KH)P(I − KH)ᵀ accurate.
    """
    factors = term.factors
    # A vector is best pushed through one factor at a time, and sub-chains have their own ends.
    only_ends = term.is_vector or len(factors) > MAX_SEARCHED_FACTORS
    for place in (0, len(factors) - 1) if only_ends else range(len(factors)):
        if len(parts := units(factors[place])) > 1:
            sides = factors[:place], factors[place + 1 :]
            before, after = ([wrap(Group, chain(side))] if side and _sums_in(chain(side)) else side for side in sides)
            yield total(product(*before, unit, *after) for unit in parts)


def _expansion(term: Term) -> Sequence[Term]:
    scalar, body = split_scalar(term)
    choices = [units(factor) for factor in factors_of(body)]
    if not 1 < prod(map(len, choices)) <= _MAX_EXPANDED_SUMMANDS:
        return [term]
    return [scaled(scalar, product(*factors)) for factors in every_choice(*choices)]


@rule("distributing", "rewrite", Sum)
def expand(term: Sum) -> Iterator[Term]:
    """In every summand at once, so that the terms can cancel, pair up or factor another way."""
    summands = [part for each in term.summands for part in (_expansion(each) if _sums_in(each) == 1 else [each])]
    if len(term.summands) < len(summands) <= 2 * _MAX_EXPANDED_SUMMANDS:
        yield total(summands)


@rule("multiplying out", "rewrite", Term, guarded=True)
def multiply_out(term: Term) -> Iterator[Term]:
    """(A + B)(C + D) = AC + AD + BC + BD, which cancels twice the digits that either sum does."""
    if isinstance(term, Sum | Product) and not term.is_vector and len(summands_of(term)) <= _MAX_EXPANDED_SUMMANDS:
        expansions = [(each, _expansion(each)) for each in summands_of(term)]
        leading = [parts[0] for each, parts in expansions if _sums_in(each) > 1 < len(parts)]
        summands = [part for _, parts in expansions for part in parts]
        if leading and len(summands) <= 2 * _MAX_EXPANDED_SUMMANDS:
            yield unless_cancelled(total(summands), leading)


@rule("distributing", "rewrite", Scaled)
def distribute_scalar(term: Scaled) -> Iterator[Term]:
    """α(A + B) = αA + αB"""
    if len(parts := units(term.body)) > 1:
        yield total(scaled(term.scalar, unit) for unit in parts)


@rule("scaling the smallest factor", "moves_scalars", Scaled)
def scale_a_factor(term: Scaled) -> Iterator[Term]:
    """α(AB) = (αA)B"""
    if isinstance(term.body, Product):
        factors = list(term.body.factors)
        place = min(range(len(factors)), key=lambda each: factors[each].size)
        if factors[place].size < term.size:
            factors[place] = wrap(Group, scaled(term.scalar, factors[place]))
            moved = chain(factors)
            term.universe.written_splits[moved] |= term.universe.written_splits.get(term.body, set())
            yield moved


def _shared_length(chains: Sequence[Sequence[Term]]) -> int:
    length = 0
    for column in zip(*chains, strict=False):
        if any(factor is not column[0] for factor in column):
            break
        length += 1
    return length


def _factored(summands: Sequence[Term]) -> Term:
    """XAY + XBY = X(A + B)Y"""
    scalars, bodies = zip(*map(split_scalar, summands), strict=True)
    chains = [factors_of(body) for body in bodies]
    head = chains[0][: _shared_length(chains)]
    chains = [factors[len(head) :] for factors in chains]
    tail = chains[0][len(chains[0]) - _shared_length([factors[::-1] for factors in chains]) :]
    unit = identity(summands[0].universe, head[-1].columns if head else tail[0].rows)
    middles = [product(*factors[: len(factors) - len(tail)] or [unit]) for factors in chains]
    if all(scalar is scalars[0] for scalar in scalars):
        return scaled(scalars[0], product(*head, total(middles), *tail))
    return product(*head, total(map(scaled, scalars, middles)), *tail)


def _replacing(term: Sum, groups: Sequence[Sequence[Term]]) -> Term:
    replacement: dict[Term, list[Term]] = {}
    for group in groups:
        replacement |= {summand: [] for summand in group} | {group[0]: [_factored(group)]}
    return total(part for summand in term.summands for part in replacement.get(summand, [summand]))


@rule("factoring", "rewrite", Sum)
def factor(term: Sum) -> Iterator[Term]:
    """AB + AC = A(B + C), and BA + CA = (B + C)A"""
    if len(set(term.summands)) < len(term.summands):
        return
    for end in (0, -1):
        by_factor: dict[Term, list[Term]] = {}
        for summand in term.summands:
            body = split_scalar(summand)[1]
            if isinstance(body, Product):
                by_factor.setdefault(body.factors[end], []).append(summand)
        groups = [group for group in by_factor.values() if len(group) > 1]
        if len(groups) > 1:
            yield _replacing(term, groups)
        if len(groups) == 1 or len(term.summands) <= 8:
            for group in groups:
                yield _replacing(term, [group])
                if 2 < len(group) <= 4:
                    yield from (_replacing(term, [pair]) for pair in combinations(group, 2))


@rule("symmetric rank-2k update", "structure", Sum)
def pair_transposes(term: Sum) -> Iterator[Term]:
    """αABᵀ + αBAᵀ is one symmetric update."""
    remaining = list(term.summands)
    for summand in term.summands:
        scalar, body = split_scalar(summand)
        if isinstance(body, Product) and body.T is not body and summand in remaining and summand.T in remaining:
            pair = flat_sum([body, body.T])
            if pair is not term:
                remaining.remove(summand.T)
                unit = wrap(Group, pair) if is_number(scalar, 1) else multiple(scalar, pair)
                remaining[remaining.index(summand)] = unit
    if len(remaining) < len(term.summands):
        yield flat_sum(remaining)


@rule("symmetric rank-2k update", "rewrite", Sum)
def absorb_into_pair(term: Sum) -> Iterator[Term]:
    """UYᵀ + YUᵀ + UMUᵀ = UWᵀ + WUᵀ with W = Y + UM/2, as in a two-sided update (I − UZᵀ)X(I − ZUᵀ)."""
    products = [each for each in term.summands if isinstance(split_scalar(each)[1], Product)]
    if len(products) > _MAX_EXPANDED_SUMMANDS or len(set(products)) < len(products):
        return
    half = filled(term.universe, 0.5)
    for summand in products:
        if summand.T is not summand and summand.T in products:
            first = split_scalar(summand)[1].parts[0]
            absorbed = [each for each in products if each.T is each and split_scalar(each)[1].parts[0] is first]
            if absorbed:
                merged = _factored([summand, *(scaled(half, each) for each in absorbed)])
                rest = [each for each in term.summands if each not in (summand, summand.T, *absorbed)]
                yield total([*rest, merged, merged.T])
