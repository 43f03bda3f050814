"""Neighbours in a row that are both gathered, as in a bilinear warp, fetched with one load.

Halide gathers a value at a time, which is most of a warp's cost. So each byte is first stored beside the next.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import halide as hl

from ...vision.planes import Plane
from ...vision.terms import Term, fold, walk
from .expressions import Expr
from .planes import lanes_for

_ROWS_A_TASK = 64
# Reading what another core wrote can cost more than writing it again, so a few threads each pair the rows they need.
MOST_COPIES = 4


def unclamped(index: Term, extent: int) -> Term:
    """The index of a gather before it was brought inside its plane."""
    ends = {"maximum": 0, "minimum": extent - 1}
    while index.operation in ends and index.operands[1].low == index.operands[1].high == ends[index.operation]:
        index = index.operands[0]
    return index


def paired(terms: Sequence[Term]) -> list[Term]:
    """Both gathers of a pair get the left one's column, unclamped, and the `offset` (0, −1) or (0, 1)."""
    columns = {
        read: unclamped(read.operands[1], read.plane.extents[1])
        for read in walk(terms)
        if read.operation == "gather" and read.plane and _is_scattered(read, read.plane)
    }
    rights = {
        each: each.operands[0]
        for each in columns.values()
        if each.operation == "add"
        and each.operands[1].low == each.operands[1].high == 1
        and each.operands[0] in columns.values()
    }

    def rebuild(term: Term, operands: list[Term]) -> Term:
        if column := columns.get(term):
            if column in rights.values():
                return replace(term, operands=(operands[0], column), offset=(0, -1))
            if column in rights:
                return replace(term, operands=(operands[0], rights[column]), offset=(0, 1))
        return replace(term, operands=tuple(operands)) if operands else term

    return fold(terms, rebuild)


def _is_scattered(read: Term, plane: Plane) -> bool:
    is_bytes = plane.layout.dtype == "uint8" and plane.layout.channels == 1 and plane.extents[1] > 1
    return is_bytes and any(term.is_float for term in walk(read.operands[1:]))


class Pairs:
    """For each column from −1, the pixel there and the next, with the edges repeated."""

    def __init__(self, plane: Plane, parameter: Any) -> None:
        self._height, self._width = _, width = plane.extents
        x, y, self._pairs = hl.Var(), hl.Var(), hl.Func()
        lanes, ends = lanes_for(width - 1), hl.RDom([(0, 2)])
        inner = hl.RDom([(0, lanes), (0, -(-(width - 1) // lanes))])
        at = hl.min(inner.y * lanes, width - 1 - lanes) + inner.x
        self._pairs[x, y] = hl.undef(hl.UInt(16))
        self._pairs[at, y] = hl.u16(parameter[at, y]) | hl.u16(parameter[at + 1, y]) << 8
        self._pairs[ends.x * width - 1, y] = hl.u16(parameter[ends.x * (width - 1), y]) * 0x101
        self._pairs.update(0).allow_race_conditions().vectorize(inner.x).never_partition_all()
        self._pairs.update(1).unroll(ends.x)
        self._row = y

    def schedule(self, output: Any, task: Any, threads: int) -> None:
        if threads <= MOST_COPIES:
            self._pairs.compute_at(output, task)
        else:
            self._pairs.compute_root().update(0).parallel(self._row, _ROWS_A_TASK, hl.TailStrategy.GuardWithIf)

    def pixel(self, read: Term, column: Expr, row: Expr) -> Expr:
        pair = self._pairs[hl.clamp(column, -1, self._width - 1), hl.clamp(row, 0, self._height - 1)]
        return hl.u8(pair >> 8 if read.offset[1] > 0 else pair)
