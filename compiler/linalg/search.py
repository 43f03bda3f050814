"""Memoised branch and bound over terms: the cheapest step for each, counting shared work once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

from .chains import Split
from .kernels import KERNELS, Kernel, Toolkit, addition
from .rewrites import GUARDED_RULES, rewritten
from .steps import COMBINATION, SAME, Step, Steps, same
from .terms import Group, Product, Sum, Term, chain, flat_sum, is_number, wrap

# A cost is FLOPs first. The elements that a step writes only break ties.
FLOP = 10**6
PAID = "paid"
# What a rewrite with run-time tests must save, to pay for the calls that they take.
GUARDED_FLOPS = 500_000
_FACTORISATIONS = ("potrf", "getrf", "gttrf")
_PLAIN = Kernel()
_NOTHING: frozenset["Choice"] = frozenset()
# Deeper than this, only kernels are tried, which keeps Python's stack safe.
_MAX_REWRITE_DEPTH = 60
_MAX_REWRITES_IN_A_ROW = 5


@dataclass(eq=False, slots=True)
class Choice:
    """How one term is computed."""

    term: Term
    step: Step
    inputs: Sequence["Choice"]
    # Of this step alone, and with everything under it.
    cost: int
    total: int
    # What another user would get for free by computing it only once.
    shareable: frozenset["Choice"]
    price: int = 0

    @property
    def source(self) -> "Choice":
        """The choice that does the last of its work, seen through rewrites and transposes."""
        choice = self
        while choice.step.kernel == SAME:
            choice = choice.inputs[0]
        return choice

    @property
    def traits(self) -> Kernel:
        """What its last kernel can do on the side, as far as the spec lets it."""
        return KERNELS.get(self.source.step.kernel, _PLAIN) if self.term.universe.structure else _PLAIN

    @property
    def is_shared(self) -> bool:
        """Without `cse`, only the author's own variables and factorisations are computed once."""
        return self.term.universe.cse or self.step.kernel in (PAID, *_FACTORISATIONS)


class Space:
    """The steps of each term, worked out once for all searches, and the work that those have done."""

    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit = toolkit
        self.steps = Steps(toolkit)
        self._kernels: dict[Term, list[Step]] = {}
        self._rewrites: dict[Term, list[Step]] = {}
        self.tried = 0
        # Rewriting stops here. Counting steps and not seconds makes the plan the same on every machine.
        self.limit = 0

    @property
    def work(self) -> int:
        return self.tried + self.steps.splitter.work

    def kernels(self, term: Term) -> list[Step]:
        steps = self._kernels.get(term)
        if steps is None:
            steps = self._kernels[term] = list(self.steps.of(term))
            # Promising steps first: they set the bound that prunes the others.
            steps.sort(key=lambda step: step.flops + sum(part.size * (part.weight - 1) for part in step.inputs))
        return steps

    def rewrites(self, term: Term) -> list[Step]:
        steps = self._rewrites.get(term)
        if steps is None:
            if self.work > self.limit:
                return []
            others = {other: name for name, other in rewritten(term, self.toolkit) if other is not term}
            if others and term.is_symmetric:
                term.universe.symmetric.update(others)
            steps = self._rewrites[term] = [
                Step(SAME, (other,), GUARDED_FLOPS * (name in GUARDED_RULES), rule=name)
                for other, name in others.items()
            ]
            self.tried += sum(len(other.parts) + min(other.weight, 4000) // 8 for other in others)
        return steps


class Search:
    """The best choices when the `paid` terms are computed anyway, so that using one costs nothing."""

    def __init__(self, space: Space, paid: dict[Term, None]) -> None:
        self.space, self.paid = space, paid
        self._best: dict[Term, Choice] = {}
        # For a term that was given up on, a cost that it is known to reach.
        self._floor: dict[Term, float] = {}
        self._open: set[Term] = set()

    def toggled(self, term: Term) -> "Search":
        """A search with this term paid or no longer paid, which keeps what that cannot change."""
        if term in self.paid or term.T in self.paid:
            changed = [term]
            paid = {each: None for each in self.paid if each not in (term, term.T)}
        else:
            # What it is computed from comes with it.
            steps = walk([choice] if (choice := self.best(term)) and term.universe.cse else [])
            changed = [term, *(each.term for each in steps if each.step.flops > term.size)]
            paid = self.paid | dict.fromkeys(changed)
        other, masks = Search(self.space, paid), {each.leaves for each in changed}
        known = self._best.keys() | self._floor.keys()
        for mask in masks:
            known = {each for each in known if mask & ~each.leaves}
        other._best = {each: choice for each, choice in self._best.items() if each in known}
        other._floor = {each: floor for each, floor in self._floor.items() if each in known}
        self.space.tried += len(masks) * len(self._best) // 30
        return other

    def best(self, term: Term, bound: float = inf, rewrites: int = 0) -> Choice | None:
        """None if nothing costs less than the bound. `rewrites` counts those in a row that led to this term."""
        choice = self._best.get(term)
        if choice is None and (mirror := self._best.get(term.T)):
            flip = Step(SAME, (term.T,), flipped=True)
            choice = self._best[term] = Choice(term, flip, (mirror,), 0, mirror.total, mirror.shareable)
        if choice is not None:
            return choice if choice.total < bound else None
        if term in self._open:
            return None
        is_paid = term in self.paid or term.T in self.paid
        floor = self._floor.get(term, 0)
        if bound <= floor < inf and not is_paid:
            return None
        # Asking for more than is needed keeps a term from being retried at ever higher bounds.
        limit = inf if is_paid else max(bound, 4 * floor)

        self._open.add(term)
        for step in self._steps(term, rewrites):
            self.space.tried += 1
            if term.is_vector and any(self._is_hopeless(part, limit) for part in step.inputs):
                continue
            cost = round(step.flops) * FLOP + _tie_break(step, term)
            inputs: list[Choice] = []
            total, shareable = cost, _NOTHING
            for part in step.inputs:
                found = (
                    self.best(part, limit - cost, rewrites + 1 if step.kernel == SAME else 0) if total < limit else None
                )
                if found is None:
                    break
                inputs.append(found)
                total += found.total
                if shareable and found.shareable:
                    total -= sum(each.price for each in shareable & found.shareable)
                    shareable |= found.shareable
                else:
                    shareable = shareable or found.shareable
            else:
                if step.kernel == COMBINATION:
                    extra = _combining_flops(step, inputs) * FLOP
                    cost, total = cost + extra, total + extra
                if total < limit:
                    choice, limit = Choice(term, step, inputs, cost, total, shareable), total
        self._open.remove(term)

        if choice is None:
            self._floor[term] = limit if limit < inf else floor
            return None
        if is_paid:
            choice = Choice(term, Step(PAID, (term,)), (choice,), 0, 0, _NOTHING)
        elif choice.cost and choice.is_shared:
            choice.price = choice.cost if term.universe.cse else choice.total
            choice.shareable = (choice.shareable if term.universe.cse else _NOTHING) | {choice}
        self._best[term] = choice
        return choice if choice.total < bound else None

    def _is_hopeless(self, part: Term, limit: float) -> bool:
        """A matrix product on the way to a vector is not rewritten unless its last step alone would fit."""
        if part.is_vector or not isinstance(part, Product) or part in self.paid or part.T in self.paid:
            return False
        return part not in self._best and all(step.flops * FLOP >= limit for step in self.space.kernels(part))

    def _steps(self, term: Term, rewrites: int) -> Iterator[Step]:
        kernels = self.space.kernels(term)
        may_rewrite = rewrites < _MAX_REWRITES_IN_A_ROW and len(self._open) < _MAX_REWRITE_DEPTH
        # Against a vector, a rewrite often gives the bound that rules out every matrix product.
        early = 1 if term.is_vector else len(kernels)
        yield from kernels[:early]
        if may_rewrite:
            yield from self.space.rewrites(term)
        yield from kernels[early:]
        if isinstance(term, Sum) or (isinstance(term, Product) and not self.space.steps.splitter.is_exhaustive(term)):
            # A paid part of a product starts or ends it.
            clues = term.parts if isinstance(term, Sum) else (term.parts[0], term.parts[-1])
            for part in dict.fromkeys(each for clue in clues for each in self._paid_by_end.get(clue, ())):
                if type(part) is type(term):
                    yield from self._reusing(term, part)

    @cached_property
    def _paid_by_end(self) -> dict[Term, list[Term]]:
        index: dict[Term, list[Term]] = {}
        for paid in self.paid:
            for term in (paid, paid.T) if isinstance(paid, Sum | Product) else ():
                # In a loop, the newest part is the one that tells two turns apart.
                newest = max(term.parts, key=lambda part: part.serial)
                for end in (newest,) if isinstance(term, Sum) else (term.parts[0], term.parts[-1]):
                    index.setdefault(end, []).append(term)
        self.space.tried += len(self.paid) // 2
        return index

    def _reusing(self, term: Term, part: Term) -> Iterator[Step]:
        """Regroupings that the term's own steps leave out, and that expose a paid part."""
        count = len(part.parts)
        if count >= len(term.parts):
            return
        if isinstance(term, Sum):
            rest = list(term.summands)
            for summand in part.parts:
                if summand not in rest:
                    return
                rest.remove(summand)
            yield same(flat_sum([wrap(Group, part), *rest]))
            return
        for cut in (count, len(term.parts) - count):
            left, right = term.parts[:cut], term.parts[cut:]
            if part.parts in (left, right):
                yield from self.space.steps.of_split(term, Split(chain(left), chain(right)))


def _tie_break(step: Step, term: Term) -> int:
    if step.kernel == SAME:
        # A rewrite has to save FLOPs.
        return FLOP // 2 if step.rule else 0
    return term.size if step.inputs else 0


def _combining_flops(step: Step, inputs: Sequence[Choice]) -> int:
    """BLAS scales and accumulates its products for free; other summands take a pass each."""
    parts = zip(inputs[::2], inputs[1::2], step.options["diagonal"], strict=True)
    dense = [(scalar.term, body) for scalar, body, on_diagonal in parts if not on_diagonal]
    uses = Counter(body.source for _, body in dense)
    plain = [(scalar, body) for scalar, body in dense if not body.traits.accumulates or uses[body.source] > 1]
    if not plain:
        return 0
    scalar, first = plain[0]
    scaling = not (is_number(scalar, 1) or first.traits.scales or len(plain) < len(dense))
    shape = first.term.rows, first.term.columns
    return round(addition(shape, shape)) * (len(plain) - 1) + first.term.size * scaling


def walk(roots: Sequence[Choice]) -> Iterator[Choice]:
    """Each choice once for every time that it is computed."""
    seen: set[Choice] = set()
    stack = list(reversed(roots))
    while stack:
        choice = stack.pop()
        if choice not in seen:
            if choice.is_shared:
                seen.add(choice)
            yield choice
            stack.extend(reversed(choice.inputs))
