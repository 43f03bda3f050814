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
    # BLAS targets have a kernel that does it better.
    unless_blas: bool
    rewrite: Callable[[Any], Iterator[Term]]


RULES: list[Rule] = []


def rule(
    name: str,
    needs: str,
    applies_to: type[Term],
    *,
    guarded: bool = False,
    mirrored: bool = False,
    unless_blas: bool = False,
) -> Callable[[Rewrite], Rewrite]:
    def register(rewrite: Rewrite) -> Rewrite:
        RULES.append(Rule(name, needs, applies_to, guarded, mirrored, unless_blas, rewrite))
        return rewrite

    return register


def rewritten(term: Term, toolkit: Toolkit) -> Iterator[tuple[str, Term]]:
    for each in RULES:
        ruled_out = (each.guarded and not toolkit.guards) or (each.unless_blas and toolkit.blas)
        if isinstance(term, each.applies_to) and getattr(term.universe, each.needs) and not ruled_out:
            for other in each.rewrite(term):
                yield each.name, other
            if each.mirrored and isinstance(term.T, each.applies_to) and term.T is not term:
                for other in each.rewrite(term.T):
                    yield each.name, other.T
