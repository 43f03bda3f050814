"""Block and banded matrices are worked on part by part, so that their zeros cost nothing."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

from ..algebra import bands, diagonal_of, inverse, product, sliced, total
from ..properties import is_diagonal, is_tridiagonal
from ..terms import Apply, Inverse, Product, Slice, Term, Transpose, apply, filled, is_number, pointwise
from .registry import rule

Grid = Sequence[Sequence[Term]]
_MAX_BLOCKS = 64


def assembled(grid: Grid) -> Term:
    rows = [kept for row in grid if (kept := [part for part in row if part.size])]
    parts = [part for row in rows for part in row]
    if len(parts) == 1:
        return parts[0]
    shape = sum(row[0].rows for row in rows), sum(part.columns for part in rows[0])
    return apply("block", parts, shape, row_lengths=tuple(map(len, rows)))


def _grid(term: Term) -> Grid | None:
    """The blocks of a block matrix whose columns line up."""
    match term:
        case Transpose(inner) if grid := _grid(inner):
            return [[part.T for part in column] for column in zip(*grid, strict=True)]
        case Apply("block", parts, options={"row_lengths": lengths}) if len(parts) <= _MAX_BLOCKS:
            remaining = iter(parts)
            grid = [list(islice(remaining, length)) for length in lengths]
            if len({tuple(part.columns for part in row) for row in grid}) == 1:
                return grid
    return None


def _ranges(lengths: Sequence[int]) -> list[range]:
    return [range(stop - length, stop) for stop, length in zip(accumulate(lengths), lengths, strict=True)]


def _slab(term: Term, rows: range) -> Term:
    """Some rows: the very blocks that hold them, where there are such."""
    if grid := _grid(term):
        for row, span in zip(grid, _ranges([row[0].rows for row in grid]), strict=True):
            if span == rows:
                return assembled([row])
    return sliced(term, rows, range(term.columns))


@rule("block structure", "structure", Product, mirrored=True)
def multiply_blocks(term: Product) -> Iterator[Term]:
    """[A B]·[X; Y] = AX + BY"""
    first, *others = term.factors
    if grid := _grid(first):
        rest = product(*others)
        slabs = [_slab(rest, span) for span in _ranges([part.columns for part in grid[0]])]
        yield assembled([[total(map(product, row, slabs))] for row in grid])


@rule("block structure", "structure", Slice)
def slice_a_block(term: Slice) -> Iterator[Term]:
    """A slice that lies within one block is a slice of that block."""
    grid = _grid(term.term) or [[]]
    for row, rows in zip(grid, _ranges([row[0].rows for row in grid if row]), strict=False):
        for part, columns in zip(row, _ranges([part.columns for part in row]), strict=True):
            wanted = (term.row_range, rows), (term.column_range, columns)
            if all(indices[0] in span and indices[-1] in span for indices, span in wanted):
                inside = (range(each.start - span.start, each.stop - span.start, each.step) for each, span in wanted)
                yield sliced(part, *inside)


@rule("tridiagonal structure", "structure", Product, mirrored=True, unless_blas=True)
def multiply_bands(term: Product) -> Iterator[Term]:
    """T·B is three scaled copies of B, two of them moved by a row."""
    first, *others = term.factors
    if is_tridiagonal(first) and not is_diagonal(first):
        rest, (below, main, above) = product(*others), bands(first)
        zeros, every = filled(term.universe, 0, 1, rest.columns), range(rest.columns)
        lower = pointwise("multiply", below, sliced(rest, range(first.rows - 1), every))
        upper = pointwise("multiply", above, sliced(rest, range(1, first.rows), every))
        moved = assembled([[zeros], [lower]]), assembled([[upper], [zeros]])
        yield total([pointwise("multiply", main, rest), *moved])


def _square_grid(term: Term) -> Grid | None:
    """The blocks, if those on the diagonal are square."""
    grid = _grid(term) if term.universe.structure else None
    if grid and len(grid) == len(grid[0]) and all(row[at].rows == row[at].columns for at, row in enumerate(grid)):
        return grid
    return None


def diagonal_blocks(term: Term) -> list[Term]:
    """Those of a block-diagonal matrix; of any other, none."""
    grid = _square_grid(term) or []
    if all(is_number(part, 0) for down, row in enumerate(grid) for across, part in enumerate(row) if down != across):
        return [row[at] for at, row in enumerate(grid)]
    return []


def block_diagonal_inverse(term: Inverse) -> Term | None:
    """diag(A, B)⁻¹ = diag(A⁻¹, B⁻¹)"""
    blocks = diagonal_blocks(term.term)
    rows = [
        [
            inverse(block) if down == across else filled(term.universe, 0, block.rows, other.rows)
            for across, other in enumerate(blocks)
        ]
        for down, block in enumerate(blocks)
    ]
    return assembled(rows) if blocks else None


@rule("block structure", "structure", Apply)
def diagonal_of_blocks(term: Apply) -> Iterator[Term]:
    if term.kernel == "diagonal" and (grid := _square_grid(term.arguments[0])):
        yield assembled([[diagonal_of(row[at])] for at, row in enumerate(grid)])
