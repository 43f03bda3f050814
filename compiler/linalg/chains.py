"""The places where a product may be split in two."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from . import algebra
from .kernels import Toolkit
from .properties import Sign, definiteness, facts, is_diagonal, is_palindrome, is_triangular, is_tridiagonal
from .terms import Group, Inverse, Product, Term, chain, diagonal_matrix, pointwise, wrap

# Up to this many factors, every split is tried with every kernel and rewrite.
MAX_SEARCHED_FACTORS = 12


class Split(NamedTuple):
    left: Term
    right: Term
    rule: str | None = None


def order_table(
    lengths: Sequence[int],
    choose: Callable[..., tuple[float, int]],
    weight: Callable[[int, int, int], float] | None,
) -> list[list[int]]:
    """The matrix-chain recurrence: `table[i][j]` is where factors i to j (inclusive) are best split."""
    count = len(lengths) - 1
    costs = [[0.0] * count for _ in range(count)]
    table = [[0] * count for _ in range(count)]
    for first in reversed(range(count)):
        row = costs[first]
        for last in range(first + 1, count):
            area = lengths[first] * lengths[last + 1]
            candidates = []
            for cut in range(first + 1, last + 1):
                cost: float = area * lengths[cut]
                if weight:
                    cost *= weight(first, cut, last)
                candidates.append((row[cut - 1] + costs[cut][last] + cost, -cut))
            row[last], cut = choose(candidates)
            table[first][last] = -cut
    return table


def _relative_cost(factor: Term) -> float:
    """Of applying this factor, beside a dense one."""
    if is_diagonal(factor) or is_tridiagonal(factor):
        return 1 / factor.rows
    return 0.5 if is_triangular(factor) else 1


class Splitter:
    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit = toolkit
        self._planned: dict[Term, int] = {}
        self._tables: dict[object, list[list[int]]] = {}
        # In the search's units, roughly.
        self.work = 0

    def is_exhaustive(self, term: Product) -> bool:
        return term.universe.chain and len(term.factors) <= MAX_SEARCHED_FACTORS

    def splits(self, term: Product) -> Iterator[Split]:
        factors = term.factors
        written = term.universe.written_splits.get(term) or {
            len(factors) - cut for cut in term.universe.written_splits.get(term.T, ())
        }
        cuts = self._cuts(term, written)
        # The written split goes first, so that it wins a tie.
        for cut in sorted(cuts, key=lambda cut: (cut not in written, -cut)):
            moved = bool(written) and cut not in written
            yield Split(chain(factors[:cut]), chain(factors[cut:]), "chain reordering" if moved else None)
        if term.universe.solve:
            yield from self._through_inverses(term, cuts)
        if term.universe.structure and self.toolkit.blas and self.is_exhaustive(term):
            yield from self._through_centre(term)

    def _through_inverses(self, term: Product, cuts: set[int]) -> Iterator[Split]:
        """X·S⁻¹·Y = (X·L⁻ᵀ)·(L⁻¹·Y)"""
        factors, free = term.factors, self.is_exhaustive(term)
        for place, factor in enumerate(factors):
            if not (isinstance(factor, Inverse) and has_inverse_root(factor)):
                continue
            sides = [factors[:place], factors[place + 1 :]]
            if not free:
                # Only where the order that is kept applies this inverse last.
                if not ((place == 0 and 1 in cuts) or (place == len(factors) - 1 and place in cuts)):
                    continue
                sides = [side and (wrap(Group, chain(side)),) for side in sides]
            root = inverse_root(factor.term)
            yield Split(chain((*sides[0], root)), chain((root.T, *sides[1])), "Cholesky solve")

    def _through_centre(self, term: Product) -> Iterator[Split]:
        """X·C·Xᵀ = (X·R)·(X·R)ᵀ for C = R·Rᵀ"""
        factors = term.factors
        if term.rows == term.columns and is_palindrome(factors):
            for half in range(1, (len(factors) + 1) // 2):
                if root := self._root(chain(factors[half:-half])):
                    left = chain((*factors[:half], root))
                    yield Split(left, left.T, "splitting a definite factor")

    def _cuts(self, term: Product, written: set[int]) -> set[int]:
        count = len(term.factors)
        if written and not term.universe.chain:
            return written
        if count <= MAX_SEARCHED_FACTORS:
            return set(range(1, count))
        halves = term.factors[: count // 2], term.factors[(count + 1) // 2 :]
        repeats = term.universe.cse and term.rows == term.columns and halves[0] == halves[1]
        return {self._long_cut(term)} | ({count // 2} if repeats or is_palindrome(term.factors) else set())

    def _long_cut(self, term: Product) -> int:
        """A long chain is ordered by its dimensions alone, in one table that serves its sub-chains too."""
        if term not in self._planned:
            factors = term.factors
            lengths = factors[0].rows, *(factor.columns for factor in factors)
            table = self._table(lengths, tuple(map(_relative_cost, factors)))
            spans = [(0, len(factors) - 1)]
            while spans:
                first, last = spans.pop()
                if last - first >= MAX_SEARCHED_FACTORS:
                    cut = table[first][last]
                    self._planned[chain(factors[first : last + 1])] = cut - first
                    spans += [(first, cut - 1), (cut, last)]
        return self._planned[term]

    def _table(self, lengths: tuple[int, ...], costs: tuple[float, ...]) -> list[list[int]]:
        def weight(first: int, cut: int, last: int) -> float:
            return min(costs[first] if cut == first + 1 else 1, costs[last] if cut == last else 1)

        if (lengths, costs) not in self._tables:
            self._tables[lengths, costs] = order_table(lengths, min, weight if min(costs) < 1 else None)
            self.work += len(costs) ** 3 // 80
        return self._tables[lengths, costs]

    def _root(self, centre: Term) -> Term | None:
        sign = definiteness(centre)
        if is_diagonal(centre):
            entries = algebra.diagonal_of(centre)
            return diagonal_matrix(pointwise("sqrt", entries)) if facts(entries).sign is Sign.POSITIVE else None
        if centre.is_scalar or isinstance(centre, Inverse) or not (centre.universe.solve and self.toolkit.guards):
            return None
        # A Gram matrix of enough columns is nearly always definite. If not, the fallback plan runs.
        gram = isinstance(centre, Product) and min(factor.columns for factor in centre.factors) >= centre.rows
        return algebra.cholesky_factor(centre, optional=True) if sign is Sign.POSITIVE or (sign and gram) else None


def has_inverse_root(factor: Inverse) -> bool:
    return bool(definiteness(factor.term)) and not (factor.is_scalar or is_diagonal(factor))


def inverse_root(matrix: Term) -> Term:
    """S⁻¹ = L⁻ᵀ·L⁻¹"""
    return wrap(Inverse, algebra.cholesky_factor(matrix)).T
