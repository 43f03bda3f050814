"""Which values to compute once and reuse: a greedy search, one value at a time, on top of `search`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf

from .chains import has_inverse_root, inverse_root
from .kernels import Toolkit
from .normalise import Goals
from .search import FLOP, PAID, Choice, Search, Space, walk
from .steps import SAME
from .terms import Apply, Elementwise, Inverse, Product, Sum, Term, chain, flat_sum, split_scalar, wrap

# In steps tried. Far above what a textbook formula takes, and about a second's worth together.
_REWRITING_BUDGET = 40_000
_SHARING_BUDGET = 80_000
_MAX_SHARED_FACTORS = 8


@dataclass
class Solution:
    search: Search
    # For the stored values, then for the outputs.
    roots: list[Choice]
    cost: int


def solve(goals: Goals, toolkit: Toolkit) -> Solution:
    space = Space(toolkit)
    roots = [*(stored.source for stored in goals.stored), *goals.outputs]
    # The search starts from what the author shares, so it ends no worse than the formula as written.
    shared = _worth_sharing([*goals.reused, *(roots if goals.universe.cse and len(roots) > 1 else ())])
    best = _evaluate(Search(space, dict.fromkeys(shared)), roots, inf, _REWRITING_BUDGET)
    assert best is not None
    deadline = space.work + _SHARING_BUDGET
    # A value is tried again only if the plan has changed since.
    tried: dict[Term, Solution] = {}
    while True:
        start = best
        candidates = [*shared, *(_repeated(roots, best) if goals.universe.cse else ())]
        for term in candidates:
            if space.work > deadline:
                return best
            if tried.get(term) is best or tried.get(term.T) is best or not _may_pay(term, best):
                continue
            trial = _evaluate(best.search.toggled(term), roots, best.cost, deadline - space.work)
            if trial is not None and trial.cost < best.cost - FLOP // 2:
                best = trial
            tried[term] = best
        if best is start:
            return best


def _may_pay(term: Term, best: Solution) -> bool:
    return best.search.best(term, best.cost) is not None


def _evaluate(search: Search, roots: Sequence[Term], bound: float, budget: int) -> Solution | None:
    space, choices = search.space, []
    deadline = space.work + budget
    for place, root in enumerate(roots):
        # What one root leaves of its share goes to the others.
        space.limit = space.work + (deadline - space.work) // min(len(roots) - place, 8)
        choice = search.best(root, bound)
        if choice is None:
            return None
        choices.append(choice)
    costs = [choice.cost for choice in walk(choices)]
    space.tried += len(costs) // 8
    return Solution(search, choices, sum(costs))


def _worth_sharing(terms: Iterable[Term]) -> list[Term]:
    kept: dict[Term, None] = {}
    for term in terms:
        body = split_scalar(term)[1] if term.universe.moves_scalars else term
        if body.parts and body.T not in kept:
            kept[body] = None
    return list(kept)


def _repeated(roots: Sequence[Term], best: Solution) -> list[Term]:
    """The values that stand more than once in the formula, or in what the plan has rewritten it to."""
    candidates: dict[Term, int] = {}
    for occurrences in (_in_formula(roots), _in_plan(best.roots)):
        counts: Counter[Term] = Counter()
        for term in occurrences:
            counts[term if term.T not in counts else term.T] += 1
        candidates |= {term: count for term, count in counts.items() if count > 1}
    fresh = [term for term in _worth_sharing(candidates) if term in candidates]
    return sorted(fresh, key=lambda term: -candidates[term])


def _in_formula(roots: Sequence[Term]) -> Iterator[Term]:
    seen: set[Term] = set()
    stack = list(roots)
    while stack:
        term = stack.pop()
        if isinstance(term, Sum | Product | Inverse | Elementwise | Apply):
            yield term
        if term not in seen and term.T not in seen:
            seen.add(term)
            stack += term.parts
            if isinstance(term, Product):
                yield from _sub_chains(term)
            elif isinstance(term, Sum) and 2 < len(term.summands) <= _MAX_SHARED_FACTORS:
                yield from _sub_sums(term)


def _in_plan(roots: Sequence[Choice]) -> Iterator[Term]:
    """Only whole products count: those that no larger product was split into."""
    choices = list(walk(roots))
    parts = {part for choice in choices if isinstance(choice.term, Product) for part in _split_into(choice)}
    for choice in choices:
        if isinstance(choice.term, Product) and choice.step.kernel not in (SAME, PAID) and choice not in parts:
            yield choice.term
            yield from _sub_chains(choice.term)


def _split_into(choice: Choice) -> Iterator[Choice]:
    if choice.step.kernel not in (SAME, PAID):
        for part in choice.inputs:
            while part.step.kernel == SAME and part.step.rule is None:
                part = part.inputs[0]
            yield part


def _sub_chains(term: Product) -> Iterator[Term]:
    factors: list[Term] = []
    for factor in term.factors:
        if isinstance(factor, Inverse) and term.universe.solve and has_inverse_root(factor):
            factors += [inverse_root(factor.term), inverse_root(factor.term).T]
        else:
            factors.append(factor)
    for length in range(2, min(len(factors), _MAX_SHARED_FACTORS + 1)):
        for start in range(len(factors) - length + 1):
            if len(joined := _rejoined(factors[start : start + length])) > 1:
                yield chain(joined)


def _rejoined(factors: Sequence[Term]) -> list[Term]:
    """L⁻ᵀ·L⁻¹ is written S⁻¹ wherever both halves are present."""
    joined: list[Term] = []
    for factor in factors:
        match factor:
            case Inverse(Apply("potrf", (matrix,))) if joined and joined[-1] is factor.T:
                joined[-1] = wrap(Inverse, matrix)
            case _:
                joined.append(factor)
    return joined


def _sub_sums(term: Sum) -> Iterator[Term]:
    for length in range(2, len(term.summands)):
        for start in range(len(term.summands) - length + 1):
            yield flat_sum(term.summands[start : start + length])
