"""A group of stages as one Halide function, computed a strip of rows at a time.

A plane that a stage reads at an offset is first computed into a buffer for that strip, whose margins are then filled
with the border. So the inner loops have no clamp and no branch. Rows are counted from the strip's top, which makes
every bound a constant: Halide then has little to infer, and compiles quickly.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import halide as hl

from ...vision.planes import Plane
from ...vision.schedule import Channel, Group, Reach
from ...vision.terms import Term, walk
from .expressions import TYPES, Expr, expressions, number
from .planes import VECTOR_BYTES, lanes_for, stored_pixel

Func = Any
# Rows that are computed together, and so share the loads and sums of the rows between them.
_UNROLLED_ROWS = 6
_MOST_UNROLLED_TERMS = 120
# A strip's buffers should stay in a core's own cache, yet its halo be a small share of it.
_STRIP_PIXELS = 2**17
_ROWS_PER_HALO_ROW = 8
# Below this many pixels times passes, waking another thread costs more than it saves.
_LEAST_PARALLEL_WORK = 400_000
# An operation costs as much as its type has bits, and a gather far more. So many cost as much as a pass through memory.
_GATHER_COST, _PASS_COST = 200, 100


def _rounded_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _passes(group: Group) -> float:
    terms = walk(term for stage in group.stages for term in stage.terms)
    cost = sum(_GATHER_COST if term.operation == "gather" else TYPES[term.dtype].bits() for term in terms)
    return max(len(group.stages), float(cost / _PASS_COST))


def _strip_rows(height: int, width: int, halo: int, threads: int) -> int:
    """Such that every thread gets as many strips."""
    wanted = max(_STRIP_PIXELS // width, _ROWS_PER_HALO_ROW * halo, 1)
    return -(-height // _rounded_up(-(-height // wanted), threads))


def _starts(index: Expr, step: int, extent: int) -> Expr:
    """Where a piece begins. The last one moves back to fit, and computes a few pixels again."""
    return hl.min(index * step, extent - step) if extent % step else index * step


class _Sweep:
    """The loops over some rows of a strip, in vectors and blocks of rows; and over the strips, if there are any."""

    def __init__(
        self, width: int, rows: range, terms: Sequence[Term], channels: int = 1, strips: int = 1, margin: int = 0
    ) -> None:
        """It leaves out `margin` columns on each side."""
        every = walk(terms)
        shares_rows = any(term.offset[0] for term in every) and len(every) <= _MOST_UNROLLED_TERMS
        lanes, block = lanes_for(width), min(_UNROLLED_ROWS if shares_rows else 1, len(rows))
        extents = (channels, lanes, block, -(-width // lanes), -(-len(rows) // block), strips)
        domain = hl.RDom([(0, extent) for extent in extents])
        self.channel, self._lane, self._row, vector, blocks, self.strip = (domain[at] for at in range(len(extents)))
        start = hl.clamp(vector * lanes, margin, width - margin - lanes) if margin else _starts(vector, lanes, width)
        self.x = start + self._lane
        self.row = rows.start + _starts(blocks, block, len(rows)) + self._row

    def schedule(self, update: Any) -> None:
        # Where two pieces overlap, they write the same values.
        update.allow_race_conditions().unroll(self.channel).vectorize(self._lane).unroll(self._row)
        update.never_partition_all()


class Strips:
    def __init__(self, group: Group, parameters: Mapping[Plane, Any], threads: int) -> None:
        self._parameters = parameters
        self._height, self._width = height, width = group.stages[0].extents
        threads = threads if height * width * _passes(group) >= _LEAST_PARALLEL_WORK else 1
        halo = max((reach.halo for reach in group.reaches.values()), default=0)
        self._rows = _strip_rows(height, width, halo, threads)
        self._buffers: dict[Channel, Func] = {}
        made = {(stage.outputs[0], at): term for stage in group.stages for at, term in enumerate(stage.terms)}
        self._in_place = _read_in_place(group, made) if width >= 2 * VECTOR_BYTES else set()
        copied = {key: key[0].tap(channel=key[1]) for key in group.reaches if key not in made.keys() | self._in_place}
        for key, term in (copied | made).items():
            if key in group.reaches:
                self._buffers[key] = self._buffer(key[0], term, group.reaches[key])
        terms = {key: key[0].tap(channel=key[1]) if key in self._buffers else term for key, term in made.items()}
        self.output = self._output(group.outputs, terms, threads)

    def _top(self, strip: Expr) -> Expr:
        return _starts(strip, self._rows, self._height)

    def _pixels(self, terms: Sequence[Term], x: Expr, row: Expr, strip: Expr, at_side: bool = False) -> list[Expr]:
        def read(term: Term, column: Expr, y: Expr) -> Expr:
            assert term.plane
            key = term.plane, term.channel
            if term.operation == "tap" and key in self._buffers:
                return self._buffers[key][column, row + term.offset[0], strip]
            if term.operation == "tap" and key in self._in_place and not at_side:
                return self._parameters[term.plane][column, hl.clamp(y, 0, self._height - 1)]
            return stored_pixel(self._parameters[term.plane], term, column, y)

        return expressions(terms, x, self._top(strip) + row, read)

    def _buffer(self, plane: Plane, term: Term, reach: Reach) -> Func:
        x, row, strip, buffer = hl.Var(), hl.Var(), hl.Var(), hl.Func()
        dtype, rows = plane.layout.dtype, range(-reach.halo, self._rows + reach.halo)
        fill = None if plane.fill is None else number(plane.fill, dtype)
        buffer[x, row, strip] = hl.undef(TYPES[dtype])
        margin = max(
            abs(each.offset[1]) if (each.plane, each.channel) in self._in_place else 0 for each in walk([term])
        )
        sweep = _Sweep(self._width, rows, [term], margin=margin)
        buffer[sweep.x, sweep.row, strip] = hl.cast(TYPES[dtype], self._pixels([term], sweep.x, sweep.row, strip)[0])
        sweep.schedule(buffer.update(0))
        if margin:
            sides = hl.RDom([(0, 2), (rows.start, len(rows))])
            column = sides.x * (self._width - 1)
            (pixel,) = self._pixels([term], column, sides.y, strip, at_side=True)
            buffer[column, sides.y, strip] = hl.cast(TYPES[dtype], pixel)
            _last_update(buffer).unroll(sides.x).never_partition_all()
        if reach.across:
            sides = hl.RDom([(0, 2), (1, reach.across)])
            edge, outside = _beyond(sides, self._width)
            buffer[outside, row, strip] = buffer[edge, row, strip] if fill is None else fill
            _last_update(buffer).unroll(sides.x).unroll(sides.y)
        if reach.down:
            sides = hl.RDom([(0, 2), (1, reach.down)])
            edge, outside = (each - self._top(strip) for each in _beyond(sides, self._height))
            sides.where((outside >= rows[0]) & (outside <= rows[-1]))
            edge, outside = (hl.clamp(each, rows[0], rows[-1]) for each in (edge, outside))
            buffer[x, outside, strip] = buffer[x, edge, strip] if fill is None else fill
            update = _last_update(buffer).reorder(x, sides.x, sides.y)
            update.vectorize(x, VECTOR_BYTES).never_partition_all()
        # Column 0 starts a cache line; and rows are an odd number of lines, so that they fall in different sets.
        lines = _rounded_up(self._width + reach.across, VECTOR_BYTES) // VECTOR_BYTES + 1
        buffer.bound(x, -VECTOR_BYTES, (lines | 1) * VECTOR_BYTES).bound(row, rows.start, len(rows))
        return buffer

    def _output(self, planes: Sequence[Plane], terms: Mapping[Channel, Term], threads: int) -> Func:
        channels, output = planes[0].layout.channels, hl.Func()
        roots = [terms[plane, channel] for plane in planes for channel in range(channels)]
        sweep = _Sweep(self._width, range(self._rows), roots, channels, -(-self._height // self._rows))
        pixels = iter(self._pixels(roots, sweep.x, sweep.row, sweep.strip))
        types = [TYPES[each.layout.dtype] for each in planes]
        values = [[hl.cast(own, next(pixels)) for _ in range(channels)] for own in types]
        output[hl.Var(), hl.Var()] = tuple(map(hl.undef, types))
        output[sweep.x * channels + sweep.channel, self._top(sweep.strip) + sweep.row] = tuple(
            hl.mux(sweep.channel, each) if channels > 1 else each[0] for each in values
        )
        sweep.schedule(output.update())
        if threads > 1:
            output.update().parallel(sweep.strip)
        for buffer in self._buffers.values():
            buffer.compute_at(output, sweep.strip)
        return output


def _read_in_place(group: Group, made: Mapping[Channel, Term]) -> set[Channel]:
    """Inputs that need no copy. Only buffers read them, whose first and last columns are cheap to compute apart."""
    unbuffered = walk(term for key, term in made.items() if key not in group.reaches)
    copied = {term.plane for term in unbuffered if term.offset[1] or term.offset[0]}
    return {
        (plane, channel)
        for (plane, channel), reach in group.reaches.items()
        if plane in group.inputs and plane not in copied
        if reach.across <= 1 and plane.layout.channels == 1 and plane.fill is None
    }


def _last_update(func: Func) -> Any:
    return func.update(func.num_update_definitions() - 1)


def _beyond(sides: Any, extent: int) -> tuple[Expr, Expr]:
    """The first or the last index, as `sides.x` is 0 or 1; and the index `sides.y` further out."""
    edge = sides.x * (extent - 1)
    return edge, edge + (2 * sides.x - 1) * sides.y
