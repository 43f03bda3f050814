"""The list of rewrites, and the one driver that applies them."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from ..kernels import Toolkit
from ..terms import Term

Rewrite = TypeVar("Rewrite", bound=Callable[[Any], Iterator[Term]])


class Rule(NamedTuple):
    name: str
    # The `optimize` entry that allows it.
    needs: str
    applies_to: type[Term]
    # It is stable only for some values, so it needs a run-time test and a plan to fall back on.
    guarded: bool
    # It is written for the left of a product, and serves the right through transposition.
    mirrored: bool
    rewrite: Callable[[Any], Iterator[Term]]


RULES: list[Rule] = []


def rule(
    name: str, needs: str, applies_to: type[Term], *, guarded: bool = False, mirrored: bool = False
) -> Callable[[Rewrite], Rewrite]:
    def register(rewrite: Rewrite) -> Rewrite:
        RULES.append(Rule(name, needs, applies_to, guarded, mirrored, rewrite))
        return rewrite

    return register


def rewritten(term: Term, toolkit: Toolkit) -> Iterator[tuple[str, Term]]:
    for each in RULES:
        allowed = getattr(term.universe, each.needs) and (toolkit.guards or not each.guarded)
        if allowed and isinstance(term, each.applies_to):
            for other in each.rewrite(term):
                yield each.name, other
            if each.mirrored and isinstance(term.T, each.applies_to) and term.T is not term:
                for other in each.rewrite(term.T):
                    yield each.name, other.T
