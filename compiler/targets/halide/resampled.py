"""Stages that read planes of another size, computed a row at a time.

A plane that the last stage reads only along its own row is kept as that one row, with its ends repeated. So no index
needs a clamp, and Halide can turn each into a vector load.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import halide as hl

from ...vision.planes import Plane, Stage
from ...vision.resampling import LONGEST_PERIOD
from ...vision.schedule import Group
from ...vision.terms import Term, fold, walk
from .expressions import TYPES, Expr, expressions
from .neighbours import Packed, unclamped, with_neighbours
from .planes import VECTOR_BYTES, lanes_for, stored_pixel

Func = Any
_LEAST_PARALLEL_PIXELS = 200_000
# A pixel that is fetched by itself counts as so many.
_SCATTERED_COST = 4
_TASKS_A_THREAD = 4
# Where every row weighs the same columns, so many rows share the work of finding them and their weights.
_ROWS_SHARING_COLUMNS = 8
_WIDEST_MARGIN = 64


def resampled(group: Group, parameters: Mapping[Plane, Any], threads: int) -> Func:
    stages = [stage for stage in group.stages if stage.outputs[0] in group.outputs]
    sources = {stage.outputs[0]: stage for stage in group.stages if stage not in stages}
    terms = fold([term for stage in stages for term in stage.terms], partial(_unclamped, sources))
    (height, width), channels = stages[0].extents, len(stages[0].terms)
    # Where a source pixel serves several in a row, each of those has its own weights, which are then constants.
    period = max(_period(read, width) for read in _gathers(terms))
    is_periodic = period <= LONGEST_PERIOD
    period, cost = (period, 1) if is_periodic else (1, _SCATTERED_COST)
    threads = threads if height * width * cost >= _LEAST_PARALLEL_PIXELS else 1
    terms = terms if sources else with_neighbours(terms, height * width, is_periodic)
    reads = _gathers(terms)
    rows = {
        plane: _row(stage, [read.operands[1] for read in reads if read.plane is plane], parameters)
        for plane, stage in sources.items()
    }
    packings = {(read.plane, bool(read.offset[0])) for read in reads if read.plane and read.offset[1]}
    packed = {(plane, is_tall): Packed(plane, parameters[plane], is_tall, threads) for plane, is_tall in packings}
    y, task, row, output = hl.Var(), hl.Var(), hl.Var(), hl.Func()

    def read(term: Term, column: Expr, row: Expr) -> Expr:
        assert term.plane
        if term.plane in rows:
            return rows[term.plane][hl.unsafe_promise_clamped(column, *_ends(term.operands[1])), y]
        if term.offset[1]:
            return packed[term.plane, bool(term.offset[0])].pixel(term, column, row)
        return stored_pixel(parameters[term.plane], term, column, row)

    lanes = lanes_for(width // period)
    domain = hl.RDom([(0, channels), (0, period), (0, lanes), (0, -(-width // (period * lanes)))])
    x = (hl.min(domain.w * lanes, width // period - lanes) + domain.z) * period + domain.y
    pixels, types = iter(expressions(terms, x, y, read)), [TYPES[plane.layout.dtype] for plane in group.outputs]
    values = [[hl.cast(own, next(pixels)) for _ in range(channels)] for own in types]
    output[hl.Var(), y] = tuple(map(hl.undef, types))
    output[x * channels + domain.x, y] = tuple(hl.mux(domain.x, each) if channels > 1 else each[0] for each in values)
    # Where the last vector overlaps the one before, they write the same values.
    update = output.update().allow_race_conditions().unroll(domain.x).unroll(domain.y).vectorize(domain.z)
    tasks = threads * _TASKS_A_THREAD if threads > 1 else 1
    update.split(y, task, row, -(-height // tasks), hl.TailStrategy.GuardWithIf).never_partition_all()
    is_separable = all(term.operation not in ("row", "tap") for term in walk(read.operands[1] for read in reads))
    if is_separable and not is_periodic and len(reads) > 1:
        in_block = hl.Var()
        update.split(row, row, in_block, _ROWS_SHARING_COLUMNS, hl.TailStrategy.GuardWithIf)
        update.reorder(domain.x, domain.y, domain.z, in_block, domain.w).never_partition_all()
    if tasks > 1:
        update.parallel(task)
    for each in rows.values():
        each.compute_at(output, row).hoist_storage(output, task)
    return output


def _gathers(terms: Sequence[Term]) -> list[Term]:
    return [term for term in walk(terms) if term.operation == "gather"]


def _period(read: Term, width: int) -> int:
    assert read.plane
    # In a packed YUV image, two pixels share their chroma though the plane is as wide as they are.
    is_halved = any(each.operation == "shift_right" and each.operands[0].operation == "column" for each in walk([read]))
    return max(Fraction(width, read.plane.extents[1]).numerator, math.gcd(width, 2) if is_halved else 1)


def _ends(index: Term) -> tuple[int, int]:
    return int(index.low), int(index.high)


def _unclamped(sources: Mapping[Plane, Stage], term: Term, operands: list[Term]) -> Term:
    if term.plane and term.plane in sources:
        row, column = operands[0], unclamped(operands[1], term.plane.extents[1])
        if column.low >= -_WIDEST_MARGIN and column.high < term.plane.extents[1] + _WIDEST_MARGIN:
            operands = [row, column]
    return term.with_operands(operands)


def _row(stage: Stage, columns: list[Term], parameters: Mapping[Plane, Any]) -> Func:
    x, y, row = hl.Var(), hl.Var(), hl.Func()
    own, width = TYPES[stage.outputs[0].layout.dtype], stage.extents[1]
    before = max(-min(int(each.low) for each in columns), 0)
    after = max(max(int(each.high) for each in columns) + 1 - width, 0)
    lanes = lanes_for(width)
    domain = hl.RDom([(0, lanes), (0, -(-width // lanes))])
    at = hl.min(domain.y * lanes, width - lanes) + domain.x
    (pixel,) = expressions(stage.terms, at, y, lambda read, *at: stored_pixel(parameters[read.plane], read, *at))
    row[x, y] = hl.undef(own)
    row[at, y] = hl.cast(own, pixel)
    row.update().allow_race_conditions().vectorize(domain.x).never_partition_all()
    for first, count, edge in ((-before, before, 0), (width, after, width - 1)):
        if count:
            margin = hl.RDom([(first, count)])
            row[margin.x, y] = row[edge, y]
            row.update(row.num_update_definitions() - 1).unscheduled()
    # Column 0 is aligned, and a strided load may run a little past what it needs.
    start = -before // VECTOR_BYTES * VECTOR_BYTES
    return row.bound(x, start, width + after + VECTOR_BYTES - start)
