"""The kernels that can compute a term in one step, from other terms."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from . import algebra
from .chains import Split, Splitter, inverse_root
from .kernels import KERNELS, Toolkit
from .properties import definiteness, facts, is_diagonal, is_triangular, is_tridiagonal
from .terms import (
    Apply,
    Diagonal,
    Elementwise,
    Filled,
    Group,
    Guarded,
    Inverse,
    Leaf,
    Nonsingular,
    Product,
    Scaled,
    Slice,
    Sum,
    Term,
    Transpose,
    apply,
    chain,
    diagonal_matrix,
    filled,
    flat_sum,
    identity,
    is_identity,
    is_number,
    split_scalar,
    summands_of,
    wrap,
)

# Steps that are no kernel: the term is an operand or stored, equals another, or is a sum of multiples.
LEAF, SAME, COMBINATION = "leaf", "same", "combination"
# A triangle that is computed in blocks overlaps the diagonal, so syrk should win what would be a tie.
_BLOCKED_EXCESS = 9 / 8
# Correcting the diagonal takes three more calls, which are worth this many FLOPs.
HALF_SYMM_OVERHEAD = 100_000


class Step(NamedTuple):
    kernel: str
    inputs: tuple[Term, ...] = ()
    flops: float = 0
    options: Mapping[str, Any] = MappingProxyType({})
    # The kernel gives the transpose of the term.
    flipped: bool = False
    rule: str | None = None


def same(term: Term, rule: str | None = None) -> Step:
    return Step(SAME, (term,), rule=rule)


def _call(kernel: str, result: Term, *inputs: Term, **options: Any) -> Step:
    first = (inputs[0].rows, inputs[0].columns) if inputs else ()
    return Step(kernel, inputs, KERNELS[kernel].flops((result.rows, result.columns), first), options)


def is_known_symmetric(term: Term) -> bool:
    return term.rows > 1 and (term.is_symmetric or term in term.universe.symmetric)


class Steps:
    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit = toolkit
        self.splitter = Splitter(toolkit)

    def of(self, term: Term) -> Iterator[Step]:
        if isinstance(term, Product | Sum | Scaled | Inverse) and _has_entries(term):
            yield same(diagonal_matrix(algebra.diagonal_of(term)), "diagonal structure")
            return
        match term:
            case Product():
                for split in self.splitter.splits(term):
                    yield from self.of_split(term, split)
                yield from self._of_congruence(term)
            case Sum() | Scaled():
                yield from self._of_sum(term)
            case Leaf():
                yield Step(LEAF)
            case Transpose(inner):
                yield Step(SAME, (inner,), flipped=True)
            case Filled(value):
                yield Step("full", options={"value": value})
            case Diagonal(entries):
                yield Step("eye") if is_identity(term) else Step("diag", (entries,))
            case Slice(inner, rows, columns):
                if is_identity(inner) and rows.start == columns.start and rows.step == columns.step:
                    yield Step("eye")
                else:
                    yield Step("index", (inner,), options={"indices": (rows, columns)})
            case Elementwise(function, arguments):
                yield _call(function, term, *arguments)
            case Inverse(inner):
                yield from self._of_inverse(term, inner)
            case Nonsingular(inner) if self.toolkit.raises:
                yield Step("nonsingular", (inner,), options={"triangular": inner.columns > 1 < inner.rows})
            case Nonsingular(inner) | Guarded(inner) | Group(inner):
                yield same(inner)
            case Apply("getrf") if not self.toolkit.lu:
                return
            case Apply(kernel, arguments, shapes, shape, options):
                yield Step(kernel, arguments, KERNELS[kernel].flops(shape, shapes[0] if shapes else ()), options)
                if kernel == "diagonal":
                    yield from self._of_diagonal(arguments[0])

    def of_split(self, term: Term, split: Split) -> Iterator[Step]:
        left, right, rule = split
        steps = []
        if term.universe.uses_properties:
            if step := self._applying(left, right, term):
                steps.append(step)
            if right.rows == right.columns and (step := self._applying(right.T, left.T, term.T)):
                steps.append(step._replace(flipped=True))
        if self.toolkit.blas and term.universe.structure and is_known_symmetric(term):
            if right is left.T:
                steps.append(_call("syrk", term, left))
            elif left.columns > 1:
                step = _call("gemmt", term, left, right)
                steps.append(step._replace(flops=step.flops * _BLOCKED_EXCESS))
        steps.append(_call("gemm" if self.toolkit.blas else "matmul", term, left, right))
        return iter(steps) if rule is None else (step._replace(rule=rule) for step in steps)

    def _of_congruence(self, term: Product) -> Iterator[Step]:
        """XᵀSX = Xᵀ(TX) + (TX)ᵀX, where S = T + Tᵀ for a triangular T. Half the work of SX, for a thin X."""
        half, odd = divmod(len(term.factors), 2)
        if self.toolkit.blas and term.universe.structure and self.splitter.is_exhaustive(term):
            centre = term.factors[half]
            if odd and 1 < term.rows < centre.rows and term.is_symmetric and not is_tridiagonal(centre):
                right = chain(term.factors[half + 1 :])
                product = apply("half_symm", [centre, right], (right.rows, right.columns))
                step = _call("syr2k", term, right.T, product.T)
                yield step._replace(flops=step.flops + HALF_SYMM_OVERHEAD, rule="one triangle of a symmetric factor")

    def _applying(self, matrix: Term, other: Term, result: Term) -> Step | None:
        """The kernel that uses the structure of `matrix` in `matrix @ other`."""
        if matrix.rows != matrix.columns:
            return None
        universe = matrix.universe
        solves = universe.solve and isinstance(matrix, Inverse)
        if not (solves or universe.structure):
            return None
        if matrix.is_scalar or is_diagonal(matrix):
            return _call("multiply", result, algebra.diagonal_of(matrix), other)
        if solves and isinstance(matrix, Inverse):
            return self._solving(matrix.term, other, result)
        if self.toolkit.blas and is_tridiagonal(matrix):
            if other.columns > 1:
                return _call("tridiagonal_product", result, matrix, other)
            return _call("band_product", result, *algebra.bands(matrix), other)
        if self.toolkit.blas and is_triangular(matrix):
            return _call("trmm", result, matrix, other, lower=facts(matrix).above == 0)
        if self.toolkit.blas and matrix.is_symmetric:
            return _call("symm", result, matrix, other)
        return None

    def _solving(self, matrix: Term, other: Term, result: Term) -> Step | None:
        if is_tridiagonal(matrix) and self.toolkit.tridiagonal_solver:
            factors, flipped = algebra.lu_factors(matrix, tridiagonal=True)
            return _call("gttrs", result, factors, other, transposed=flipped)
        if is_triangular(matrix):
            return _call("trsm", result, _tested(matrix), other, lower=facts(matrix).above == 0)
        if definiteness(matrix):
            # Two triangular solves, which the chain's splits offer.
            return None
        if not self.toolkit.lu:
            return _call("solve", result, matrix, other)
        factors, flipped = algebra.lu_factors(matrix)
        return _call("getrs", result, factors, other, transposed=flipped)

    def _of_inverse(self, term: Term, matrix: Term) -> Iterator[Step]:
        universe = term.universe
        if not universe.solve:
            yield _call("inv", term, matrix)
        elif term.is_scalar:
            yield _call("divide", term, filled(universe, 1), algebra.pivots(matrix))
        elif not self.toolkit.lapack_inverses:
            yield _call("inv", term, matrix)
            unit = identity(universe, term.rows)
            if step := self._solving(matrix, unit, term):
                yield step
            else:
                root = inverse_root(matrix)
                yield from self.of_split(term, Split(root, root.T))
        elif is_triangular(matrix):
            yield _call("trtri", term, matrix, lower=facts(matrix).above == 0)
        elif definiteness(matrix):
            yield _call("potri", term, algebra.cholesky_factor(matrix))
        else:
            factors, flipped = algebra.lu_factors(matrix)
            yield _call("getri", term, factors)._replace(flipped=flipped)

    def _of_diagonal(self, matrix: Term) -> Iterator[Step]:
        """diag(A·B)ᵢ = Aᵢ·(Bᵀ)ᵢ"""
        if isinstance(matrix, Product) and matrix.universe.motion and matrix.rows == matrix.columns:
            for left, right, _ in self.splitter.splits(matrix):
                step = _call("row_dots", matrix, left, right.T)
                yield step._replace(rule="diagonal of a product")

    def _of_sum(self, term: Term) -> Iterator[Step]:
        summands = summands_of(term)
        structure = term.universe.structure
        if self.toolkit.blas and structure and len(summands) == 2:
            first, second = summands
            if isinstance(first, Product) and second is first.T and second is not first:
                for left, right, _ in self.splitter.splits(first):
                    yield _call("syr2k", term, left, right.T)
        diagonal = [structure and len(summands) > 1 and is_diagonal(summand) for summand in summands]
        if all(diagonal):
            diagonal[0] = False
        # Diagonals that come first are added to each other first, as written.
        if (leading := diagonal.index(False)) > 1:
            summands, diagonal = (flat_sum(summands[:leading]), *summands[leading:]), diagonal[leading - 1 :]
        inputs: list[Term] = []
        for summand, on_diagonal in zip(summands, diagonal, strict=True):
            inputs += _diagonal_part(summand) if on_diagonal else split_scalar(summand)
        yield Step(COMBINATION, tuple(inputs), sum(diagonal) * term.rows, {"diagonal": diagonal})


def _has_entries(term: Term) -> bool:
    """Whether it is a diagonal matrix whose entries can be had without forming it."""
    if not (term.universe.structure or (term.universe.solve and isinstance(term, Inverse))) or not is_diagonal(term):
        return False
    entries = algebra.diagonal_of(term)
    return not (isinstance(entries, Apply) and entries.arguments[0] is term)


def _diagonal_part(summand: Term) -> Sequence[Term]:
    """What to add along the diagonal: a column, or one scalar for a multiple of the identity."""
    entries = algebra.diagonal_of(summand)
    scalar, body = split_scalar(entries)
    return filled(summand.universe, 1), scalar if is_number(body, 1) else entries


def _tested(triangle: Term) -> Term:
    """A triangular solve never looks for a zero pivot, and only a Cholesky factor cannot have one."""
    source = triangle.term if isinstance(triangle, Transpose) else triangle
    return triangle if isinstance(source, Apply) and source.kernel == "potrf" else wrap(Nonsingular, triangle)
