"""The algebra that the planner thinks in. Every term is a matrix: vectors and scalars are thin ones.

Equal terms are one object, so finding a common sub-expression is a dictionary look-up. Products and
sums are flat and transposes sit on their leaves, so that holds across association and transposition.
The constructors here build a term as it is given; those in `algebra` simplify first.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from .kernels import Shape

AnyTerm = TypeVar("AnyTerm", bound="Term")


class Universe:
    """The terms of one planning job, and what the spec allows to be done with them."""

    def __init__(self, optimize: frozenset[str]) -> None:
        self.structure = "structure" in optimize
        self.cse = "cse" in optimize
        self.chain = "chain" in optimize
        self.rewrite = "rewrite" in optimize
        self.motion = "motion" in optimize
        self.solve = "solve" in optimize
        self.uses_properties = self.structure or self.solve
        self.moves_scalars = self.uses_properties or self.rewrite
        # (AB)ᵀ = BᵀAᵀ is a rewrite, and also how sharing sees through a transpose.
        self.transposes_products = self.rewrite or self.cse
        self.terms: dict[tuple[type, Hashable], Term] = {}
        # Inverting a matrix asserts that it is nonsingular.
        self.inverted: set[Term] = set()
        # Rewritten forms of symmetric terms, which need not look symmetric themselves.
        self.symmetric: set[Term] = set()
        # Where the author's parentheses split each product.
        self.written_splits: defaultdict[Term, set[int]] = defaultdict(set)
        # The names of the simplifications made so far, in order.
        self.simplifications: dict[str, None] = {}

    def make(
        self,
        kind: type[AnyTerm],
        key: Hashable,
        rows: int,
        columns: int,
        parts: Sequence["Term"],
        *fields: Any,
    ) -> AnyTerm:
        term = self.terms.get((kind, key))
        if term is None:
            term = self.terms[kind, key] = kind(*fields)
            term.universe, term.rows, term.columns, term.parts = self, rows, columns, parts
            term.serial = len(self.terms)
            leaves, weight = 0, 1
            for part in parts:
                leaves |= part.leaves
                weight += part.weight
            term.leaves, term.weight = leaves, weight
        return term  # type: ignore[return-value]


class Term:
    universe: Universe
    rows: int
    columns: int
    parts: Sequence["Term"]
    # Its place in the order of creation, which makes every ordering repeatable.
    serial: int
    # One bit for each operand or stored value inside it.
    leaves: int
    # The number of nodes that it would have as a tree.
    weight: int
    # Filled in by `properties.facts`.
    known: Any = None

    @property
    def size(self) -> int:
        return self.rows * self.columns

    @property
    def is_scalar(self) -> bool:
        return self.rows == 1 == self.columns

    @property
    def is_vector(self) -> bool:
        """A row, a column or a scalar."""
        return self.rows == 1 or self.columns == 1

    @property
    def is_symmetric(self) -> bool:
        return self.rows == self.columns and self.T is self

    @cached_property
    def is_plain(self) -> bool:
        """Whether it holds no product or inverse, so that it is exact or nearly."""
        if isinstance(self, Scaled):
            return self.body.is_plain
        if isinstance(self, Sum | Elementwise):
            return all(part.is_plain for part in self.parts)
        return not isinstance(self, Product | Inverse)

    @cached_property
    def T(self) -> "Term":
        other = self if self.is_scalar else self._transpose()
        other.__dict__["T"] = self
        return other

    def _transpose(self) -> "Term":
        return self.universe.make(Transpose, self, self.columns, self.rows, (self,), self)


@dataclass(eq=False)
class Transpose(Term):
    """Only ever of a term that cannot pass the transpose on to its parts."""

    term: Term


@dataclass(eq=False)
class Leaf(Term):
    """An operand, or a value that is planned on its own and stored: the search does not look inside."""

    # The operand's call, or the stored term.
    source: Any
    symmetric: bool

    def _transpose(self) -> Term:
        return self if self.symmetric else super()._transpose()


@dataclass(eq=False)
class Filled(Term):
    """The same number in every place. As a scalar, a literal."""

    value: float

    def _transpose(self) -> Term:
        return filled(self.universe, self.value, self.columns, self.rows)


@dataclass(eq=False)
class Diagonal(Term):
    """The square matrix with this column on its diagonal."""

    entries: Term

    def _transpose(self) -> Term:
        return self


@dataclass(eq=False)
class Product(Term):
    factors: tuple[Term, ...]

    def _transpose(self) -> Term:
        return chain([factor.T for factor in reversed(self.factors)])


@dataclass(eq=False)
class Sum(Term):
    """Equal in any order, but added in the order first written, which is what decides rounding."""

    summands: tuple[Term, ...]

    def _transpose(self) -> Term:
        return flat_sum([summand.T for summand in self.summands])


@dataclass(eq=False)
class Scaled(Term):
    scalar: Term
    body: Term

    def _transpose(self) -> Term:
        return multiple(self.scalar, self.body.T)


@dataclass(eq=False)
class Slice(Term):
    term: Term
    row_range: range
    column_range: range

    def _transpose(self) -> Term:
        return window(self.term.T, self.column_range, self.row_range)


@dataclass(eq=False)
class Elementwise(Term):
    """With NumPy's broadcasting."""

    function: str
    arguments: tuple[Term, ...]

    def _transpose(self) -> Term:
        return pointwise(self.function, *(argument.T for argument in self.arguments))


@dataclass(eq=False)
class Wrapper(Term):
    """A term of its part's shape, which commutes with transposition."""

    term: Term

    def _transpose(self) -> Term:
        return wrap(type(self), self.term.T)


class Inverse(Wrapper):
    pass


class Guarded(Wrapper):
    """The same matrix, closed to rewrites because a run-time test measures it."""


class Nonsingular(Wrapper):
    """The same triangular matrix, vector or scalar, once its pivots have been tested for zeros."""


@dataclass(eq=False)
class Group(Term):
    """Parentheses that no rule may open."""

    term: Term

    def _transpose(self) -> Term:
        return self if self.term.is_symmetric else super()._transpose()


@dataclass(eq=False)
class Apply(Term):
    """A kernel that the algebra has no class for, with the NumPy shapes of its arguments and result."""

    kernel: str
    arguments: tuple[Term, ...]
    argument_shapes: tuple[Shape, ...]
    shape: Shape
    options: dict[str, Any]


def matrix_shape(shape: Shape) -> tuple[int, int]:
    """A vector is a column."""
    rows, columns, *_ = (*shape, 1, 1)
    return rows, columns


def leaf(universe: Universe, source: Any, tag: Hashable, shape: Shape, symmetric: bool) -> Leaf:
    term = universe.make(Leaf, (source, tag), *matrix_shape(shape), (), source, symmetric)
    term.leaves = 1 << term.serial % 1024
    return term


def filled(universe: Universe, value: float, rows: int = 1, columns: int = 1) -> Term:
    return universe.make(Filled, (value, rows, columns), rows, columns, (), value)


def diagonal_matrix(entries: Term) -> Term:
    if entries.rows == 1:
        return entries
    return entries.universe.make(Diagonal, entries, entries.rows, entries.rows, (entries,), entries)


def identity(universe: Universe, order: int) -> Term:
    return diagonal_matrix(filled(universe, 1, order))


def chain(factors: Iterable[Term]) -> Term:
    parts = tuple(factors)
    first = parts[0]
    if len(parts) == 1:
        return first
    return first.universe.make(Product, parts, first.rows, parts[-1].columns, parts, parts)


def flat_sum(summands: Iterable[Term]) -> Term:
    parts = tuple(summands)
    first = parts[0]
    if len(parts) == 1:
        return first
    key = tuple(sorted(part.serial for part in parts))
    return first.universe.make(Sum, key, first.rows, first.columns, parts, parts)


def multiple(scalar: Term, body: Term) -> Term:
    return body.universe.make(Scaled, (scalar, body), body.rows, body.columns, (scalar, body), scalar, body)


def window(term: Term, rows: range, columns: range) -> Term:
    return term.universe.make(Slice, (term, rows, columns), len(rows), len(columns), (term,), term, rows, columns)


def pointwise(function: str, *arguments: Term) -> Term:
    key = function, frozenset(arguments) if function in ("add", "multiply") else arguments
    rows = max(argument.rows for argument in arguments)
    columns = max(argument.columns for argument in arguments)
    return arguments[0].universe.make(Elementwise, key, rows, columns, arguments, function, arguments)


def wrap(kind: type[Wrapper] | type[Group], term: Term) -> Term:
    return term.universe.make(kind, term, term.rows, term.columns, (term,), term)


def apply(
    kernel: str,
    arguments: Sequence[Term],
    shape: Shape,
    shapes: Sequence[Shape] | None = None,
    **options: Any,
) -> Term:
    """`shapes` defaults to the arguments' own, as matrices."""
    parts = tuple(arguments)
    given = tuple(shapes or ((part.rows, part.columns) for part in parts))
    key = kernel, parts, given, shape, tuple(options.items())
    return parts[0].universe.make(Apply, key, *matrix_shape(shape), parts, kernel, parts, given, shape, options)


def probe(universe: Universe, length: int) -> Term:
    """A fixed column with no pattern to it."""
    return universe.make(Apply, ("probe", length), length, 1, (), "probe", (), (), (length,), {})


def factors_of(term: Term) -> tuple[Term, ...]:
    return term.factors if isinstance(term, Product) else (term,)


def summands_of(term: Term) -> tuple[Term, ...]:
    return term.summands if isinstance(term, Sum) else (term,)


def split_scalar(term: Term) -> tuple[Term, Term]:
    if isinstance(term, Scaled):
        return term.scalar, term.body
    return filled(term.universe, 1), term


def is_number(term: Term, value: float) -> bool:
    return isinstance(term, Filled) and term.value == value


def is_identity(term: Term) -> bool:
    return is_number(term.entries, 1) if isinstance(term, Diagonal) else term.is_scalar and is_number(term, 1)
