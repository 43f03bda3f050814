"""A group of stages, or a reduction, as one scheduled Halide pipeline.

Every image reaches Halide as rows of `width × channels` values. A plane that is read at an offset is computed into a
strip with a margin, and the border is written into that margin: the inner loops then have no clamp and no branch.
"""

import os
from collections.abc import Sequence
from typing import Any

import halide as hl

from ...vision.planes import Plane, Reduction
from ...vision.schedule import Group
from ...vision.terms import Term, walk
from .expressions import TYPES, Expr, expressions, number

Func = Any
_TARGET = hl.get_jit_target_from_environment().with_feature(hl.TargetFeature.StrictFloat)
# Sizes are fixed when a graph is compiled, and arguments are checked before they get here.
_TARGET = _TARGET.with_feature(hl.TargetFeature.NoBoundsQuery).with_feature(hl.TargetFeature.NoAsserts)
_VECTOR_BYTES = _TARGET.natural_vector_size(TYPES["uint8"])
_STRIP_ROWS = int(os.environ.get("ROWS", 32))
_UNROLL = int(os.environ.get("UNROLL", 2))
# Below this many pixels times stages, waking another thread costs more than it saves.
_LEAST_PARALLEL_WORK = 200_000


class Pipeline:
    """Compiled for fixed sizes."""

    def __init__(self, step: Group | Reduction, threads: int) -> None:
        parameters = {plane: _parameter(plane) for plane in step.inputs}
        if isinstance(step, Group):
            output = _Strips(step, parameters, threads).output()
        else:
            output = _reduction(step, parameters, threads)
        first, *others = output.output_buffers()
        _fix_bounds(first, step.outputs[0])
        for buffer in others:
            buffer.dim(1).set_stride(first.dim(1).stride())
        self._parameters, self._pipeline = list(parameters.values()), hl.Pipeline(output)
        self._pipeline.compile_jit(_TARGET)

    def run(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """On Halide buffers. Unlike a Halide callable, `realize` lets go of the GIL, so that graphs can overlap."""
        for parameter, buffer in zip(self._parameters, inputs, strict=True):
            parameter.set(buffer)
        self._pipeline.realize(outputs, _TARGET)


def warm_up() -> None:
    """Halide compiles its own runtime, and starts its threads, with the first pipeline."""
    x, ramp = hl.Var(), hl.Func()
    ramp[x] = x
    ramp.parallel(x).realize([2], _TARGET)


def _parameter(plane: Plane) -> Any:
    parameter = hl.ImageParam(TYPES[plane.layout.dtype], 2)
    _fix_bounds(parameter, plane)
    return parameter


def _fix_bounds(buffer: Any, plane: Plane) -> None:
    height, width = plane.extents
    values = width * plane.layout.channels
    buffer.dim(0).set_bounds(0, values)
    buffer.dim(1).set_bounds(0, height).set_stride(values)


def _stored(parameter: Any, plane: Plane, channel: int, x: Expr, y: Expr) -> Expr:
    return parameter[x * plane.layout.channels + channel, hl.clamp(y, 0, plane.extents[0] - 1)]


def _anywhere(parameter: Any, read: Term, x: Expr, y: Expr) -> Expr:
    """A stored pixel at any position, which is slower than one from a strip."""
    assert read.plane
    plane, (height, width) = read.plane, read.plane.extents
    pixel = _stored(parameter, plane, read.channel, x if read.is_centre else hl.clamp(x, 0, width - 1), y)
    if plane.border.fill is None or read.offset == (0, 0):
        return pixel
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return hl.select(inside, pixel, number(plane.border.fill, plane.layout.dtype))


def _lanes(width: int) -> int:
    return int(min(_VECTOR_BYTES, 1 << width.bit_length() - 1))


def _rounded_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _strip_rows(height: int, halo: int, threads: int) -> int:
    """Tall enough that the halo is a small share, and such that every thread gets as many strips."""
    strips = _rounded_up(max(height // max(_STRIP_ROWS, _STRIP_ROWS // 4 * halo), 1), threads)
    return min(_rounded_up(-(-height // strips), _UNROLL), height)


class _Strips:
    def __init__(self, group: Group, parameters: dict[Plane, Any], threads: int) -> None:
        self._group, self._parameters = group, parameters
        self._height, self._width = group.stages[0].extents
        self._threads = threads if self._height * self._width * len(group.stages) >= _LEAST_PARALLEL_WORK else 1
        self._lanes = _lanes(self._width)
        self._x, self._y, self._strip = hl.Var("x"), hl.Var("y"), hl.Var("strip")
        self._output = hl.Func("output")
        self._strips: dict[tuple[Plane | None, int], Func] = {}
        taps = [read for stage in group.stages for read in stage.reads if read.operation == "tap"]
        # For each channel that needs a strip, the widest offset at which it is read.
        self._margins: dict[tuple[Plane | None, int], int] = {}
        for tap in taps:
            if tap.plane not in parameters or not tap.is_centre:
                key = (tap.plane, tap.channel)
                self._margins[key] = max(self._margins.get(key, 0), abs(tap.offset[1]))

    def output(self) -> Func:
        group, x, y = self._group, self._x, self._y
        for plane in self._parameters:
            for channel in range(plane.layout.channels):
                if (plane, channel) in self._margins:
                    self._add_strip(plane, channel, None)
        channels, results = group.outputs[0].layout.channels, []
        for stage in group.stages:
            (plane,) = stage.outputs
            for channel, term in enumerate(stage.terms):
                if (plane, channel) in self._margins:
                    self._add_strip(plane, channel, term)
            if plane in group.outputs:
                terms = [
                    plane.tap(channel=at) if (plane, at) in self._strips else term
                    for at, term in enumerate(stage.terms)
                ]
                pixels = [
                    hl.cast(TYPES[plane.layout.dtype], each) for each in expressions(terms, x / channels, y, self._read)
                ]
                results.append(hl.mux(x % channels, pixels) if channels > 1 else pixels[0])
        self._output[x, y] = tuple(results) if len(results) > 1 else results[0]
        self._schedule_output(channels)
        return self._output

    def _read(self, read: Term, x: Expr, y: Expr) -> Expr:
        assert read.plane
        strip = self._strips.get((read.plane, read.channel))
        if strip is None or read.operation == "gather":
            return _anywhere(self._parameters[read.plane], read, x, y)
        # A constant border's rows are in the strip itself.
        return strip[x, y if read.plane.border.fill is not None else hl.clamp(y, 0, self._height - 1)]

    def _add_strip(self, plane: Plane, channel: int, term: Term | None) -> None:
        """Without a term, it is a copy of an input's rows."""
        y, width, lanes, dtype = self._y, self._width, self._lanes, plane.layout.dtype
        reads = [each for each in walk([term or plane.tap(channel=channel)]) if each.operation == "tap"]
        # Strips have room for a last whole vector, and images do not.
        may_overrun = all((each.plane, each.channel) in self._strips for each in reads)
        columns = hl.RDom([(0, _rounded_up(width, lanes) if may_overrun else width)])
        (pixel,) = expressions([term or plane.tap(channel=channel)], columns.x, y, self._read)
        pixel, fill = hl.cast(TYPES[dtype], pixel), plane.border.fill
        if fill is not None:
            pixel = hl.select((y >= 0) & (y < self._height), pixel, number(fill, dtype))
        strip = hl.Func()
        strip[self._x, y] = hl.undef(TYPES[dtype])
        strip[columns.x, y] = pixel
        outer, inner, rows = hl.RVar(), hl.RVar(), hl.Var()
        update = strip.update(0).split(columns.x, outer, inner, lanes, hl.TailStrategy.GuardWithIf).vectorize(inner)
        if term and _UNROLL > 1 and any(each.offset[0] for each in reads):
            update.split(y, y, rows, _UNROLL, hl.TailStrategy.RoundUp).reorder(inner, rows, outer, y).unroll(rows)
        update.never_partition([y])
        if margin := self._margins[plane, channel]:
            beyond = hl.RDom([(1, margin)])
            for index, (outside, edge) in enumerate(((-beyond.x, 0), (width - 1 + beyond.x, width - 1)), 1):
                strip[outside, y] = strip[edge, y] if fill is None else number(fill, dtype)
                strip.update(index).unscheduled()
        # Column 0 starts a cache line.
        left = _rounded_up(max(margin, 1), _VECTOR_BYTES)
        strip.bound(self._x, -left, _rounded_up(width, _VECTOR_BYTES) + 2 * left + int(os.environ.get("PAD", 0)))
        strip.compute_at(self._output, self._strip)
        self._strips[plane, channel] = strip

    def _schedule_output(self, channels: int) -> None:
        x, y, lane, row = self._x, self._y, hl.Var("lane"), hl.Var("row")
        rows = _strip_rows(self._height, self._group.halo, self._threads)
        inwards = hl.TailStrategy.ShiftInwards
        output = self._output.split(y, self._strip, y, rows, inwards)
        output.split(x, x, lane, self._lanes * channels, inwards).vectorize(lane)
        if self._group.halo and rows >= _UNROLL > 1:
            output.split(y, y, row, _UNROLL, inwards).reorder(lane, row, x, y).unroll(row)
        output.never_partition_all()
        if self._threads > 1:
            output.parallel(self._strip)


def _reduction(step: Reduction, parameters: dict[Plane, Any], threads: int) -> Func:
    """Each thread folds its own rows, and then their results are folded."""
    (plane,), region = step.outputs, step.region
    dtype, x, y, part = plane.layout.dtype, hl.Var(), hl.Var(), hl.Var()
    combine = {"minimum": hl.min, "maximum": hl.max}.get(step.kind, lambda a, b: a + b)
    nothing = number({"minimum": plane.high, "maximum": plane.low}.get(step.kind, 0), dtype)
    partial, output = hl.Func(), hl.Func()
    partial[x, part] = nothing
    output[x, y] = nothing
    if region.empty:
        return output
    width, rows = region.right - region.left, -(-(region.bottom - region.top) // threads)

    def value(column: Expr, row: Expr) -> Expr:
        position = (column + region.left, row + region.top + part * rows)
        return expressions(step.terms, *position, lambda read, *at: _anywhere(parameters[read.plane], read, *at))[0]

    if step.kind == "histogram":
        pixels, parts = hl.RDom([(0, width), (0, rows)]), hl.RDom([(0, threads)])
        pixels.where(pixels.y + part * rows < region.bottom - region.top)
        partial[hl.clamp(hl.i32(value(pixels.x, pixels.y)), 0, plane.extents[1] - 1), part] += number(1, dtype)
        output[x, y] += partial[x, parts.x]
    else:
        pixels, parts = hl.RDom([(0, rows)]), hl.RDom([(0, width), (0, threads)])
        pixels.where(pixels.x + part * rows < region.bottom - region.top)
        partial[x, part] = combine(partial[x, part], hl.cast(TYPES[dtype], value(x, pixels.x)))
        partial.update().reorder(x, pixels.x).vectorize(x, _lanes(width), hl.TailStrategy.GuardWithIf)
        output[x, y] = combine(output[x, y], partial[parts.x, parts.y])
    partial.compute_root().update().parallel(part)
    return output
