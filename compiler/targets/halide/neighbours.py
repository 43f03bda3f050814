"""Neighbours that are all gathered, as in a bilinear warp, fetched with one load.

Halide gathers a value at a time, which is most of a warp's cost. So each byte is first stored beside the next, and
beside the two below them if those are gathered too.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import halide as hl

from ...vision.planes import Plane
from ...vision.schedule import is_warped
from ...vision.terms import Term, fold, walk
from .expressions import Expr
from .planes import lanes_for

_ROWS_A_TASK = 64
# The whole source is packed, which does not pay for a result so many times smaller.
_MOST_REDUCTION = 8


def unclamped(index: Term, extent: int) -> Term:
    """The index of a gather before it was brought inside its plane."""
    ends = {"maximum": 0, "minimum": extent - 1}
    while index.operation in ends and index.operands[1].low == index.operands[1].high == ends[index.operation]:
        index = index.operands[0]
    return index


def with_neighbours(terms: Sequence[Term], pixels: int, is_periodic: bool) -> list[Term]:
    """Along an axis, both gathers of a pair get the first one's index, unclamped, and an `offset` of −1 or 1."""
    reads = [term for term in walk(terms) if _is_worth_packing(term, pixels, is_periodic)]
    rows, columns = _pairs(reads, 0), _pairs(reads, 1)

    def rebuild(term: Term, operands: list[Term]) -> Term:
        if term in columns:
            (row, down), (column, across) = rows.get(term, (operands[0], 0)), columns[term]
            return replace(term, operands=(row, column), offset=(down, across))
        return term.with_operands(operands)

    return fold(terms, rebuild)


def _is_worth_packing(read: Term, pixels: int, is_periodic: bool) -> bool:
    if read.operation != "gather" or read.plane is None:
        return False
    layout, (height, width) = read.plane.layout, read.plane.extents
    is_scattered = not is_periodic or is_warped(read)
    is_bytes = layout.dtype == "uint8" and layout.channels == 1 and width > 1
    return is_scattered and is_bytes and height * width <= _MOST_REDUCTION * pixels


def _pairs(reads: Sequence[Term], axis: int) -> dict[Term, tuple[Term, int]]:
    indices = {read: unclamped(read.operands[axis], read.plane.extents[axis]) for read in reads if read.plane}
    firsts = {
        each: each.operands[0]
        for each in indices.values()
        if each.operation == "add"
        and each.operands[1].low == each.operands[1].high == 1
        and each.operands[0] in indices.values()
    }
    sides = {each: (first, 1) for each, first in firsts.items()} | {first: (first, -1) for first in firsts.values()}
    return {read: sides[index] for read, index in indices.items() if index in sides}


class Packed:
    """For each row and column from −1, the pixel there with its neighbours, and the edges repeated."""

    def __init__(self, plane: Plane, parameter: Any, has_two_rows: bool, threads: int) -> None:
        self._height, self._width = height, width = plane.extents
        self._top = -has_two_rows
        x, y, self._packed = hl.Var(), hl.Var(), hl.Func()

        def pair(left: Expr, right: Expr, row: Expr) -> Expr:
            row = hl.clamp(row, 0, height - 1)
            return hl.u16(parameter[left, row]) | hl.u16(parameter[right, row]) << 8

        def packed(left: Expr, right: Expr) -> Expr:
            above = pair(left, right, y)
            return hl.u32(above) | hl.u32(pair(left, right, y + 1)) << 16 if has_two_rows else above

        lanes, ends = lanes_for(width - 1), hl.RDom([(0, 2)])
        inner = hl.RDom([(0, lanes), (0, -(-(width - 1) // lanes))])
        at, edge = hl.min(inner.y * lanes, width - 1 - lanes) + inner.x, ends.x * (width - 1)
        self._packed[x, y] = hl.undef(hl.UInt(32 if has_two_rows else 16))
        self._packed[at, y] = packed(at, at + 1)
        self._packed[ends.x * width - 1, y] = packed(edge, edge)
        rows = self._packed.compute_root().update(0).allow_race_conditions().vectorize(inner.x).never_partition_all()
        if threads > 1:
            rows.parallel(y, _ROWS_A_TASK, hl.TailStrategy.GuardWithIf)
        self._packed.update(1).unroll(ends.x)

    def pixel(self, read: Term, column: Expr, row: Expr) -> Expr:
        packed = self._packed[hl.clamp(column, -1, self._width - 1), hl.clamp(row, self._top, self._height - 1)]
        down, across = (side > 0 for side in read.offset)
        return hl.u8(packed >> 16 * down + 8 * across)
