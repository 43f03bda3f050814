"""A group of stages, or a reduction, as one compiled Halide pipeline."""

from collections.abc import Sequence
from typing import Any

import halide as hl

from ...vision.planes import Plane, Reduction, Step
from ...vision.schedule import Group, resamples
from .expressions import TYPES, Expr, expressions, number
from .planes import TARGET, fix_bounds, lanes_for, parameter_for, stored_pixel
from .replacements import replacement
from .resampled import resampled
from .strips import Func, Strips
from .transposed import transposed, transposes

# Neighbouring pixels are often equal. In one histogram, each would wait for the last one's count to be stored.
_TALLIES = 4
# Two threads must not count in one cache line, or in lines that are fetched together.
_VALUES_APART = 1024


class Pipeline:
    """Compiled for fixed sizes."""

    def __init__(self, step: Step, threads: int) -> None:
        # A host step may be given one plane twice.
        self._parameters = [parameter_for(plane) for plane in step.inputs]
        parameters = dict(zip(step.inputs, self._parameters, strict=True))
        if build := replacement(step):
            output = build(self._parameters, threads)
        elif isinstance(step, Group) and transposes(step):
            output = transposed(step, parameters, threads)
        elif isinstance(step, Group) and resamples(step.stages[-1]):
            output = resampled(step, parameters, threads)
        elif isinstance(step, Group):
            output = Strips(step, parameters, threads).output
        else:
            assert isinstance(step, Reduction)
            output = _reduction(step, parameters, threads)
        first, *others = output.output_buffers()
        fix_bounds(first, step.outputs[0])
        for buffer in others:
            buffer.dim(1).set_stride(first.dim(1).stride())
        self._pipeline = hl.Pipeline(output)
        self._pipeline.compile_jit(TARGET)
        self._inputs: Sequence[Any] | None = None

    def run(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        """On Halide buffers. Unlike a Halide callable, `realize` lets go of the GIL, so that graphs can overlap."""
        if inputs is not self._inputs:
            for parameter, buffer in zip(self._parameters, inputs, strict=True):
                parameter.set(buffer)
            self._inputs = inputs
        # A list costs a microsecond more.
        self._pipeline.realize(outputs if len(outputs) > 1 else outputs[0], TARGET)


def warm_up() -> None:
    """Halide compiles its own runtime, and starts its threads, with the first pipeline."""
    x, ramp = hl.Var(), hl.Func()
    ramp[x] = x
    ramp.parallel(x).realize([2], TARGET)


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
        return expressions(step.terms, *position, lambda read, *at: stored_pixel(parameters[read.plane], read, *at))[0]

    if step.kind == "histogram":
        bins, tallies = plane.extents[1], min(_TALLIES, width)
        pixels = hl.RDom([(0, tallies), (0, -(-width // tallies)), (0, rows)])
        parts, column = hl.RDom([(0, tallies), (0, threads)]), pixels.y * tallies + pixels.x
        pixels.where((column < width) & (pixels.z + part * rows < region.bottom - region.top))
        bin = hl.clamp(hl.i32(value(hl.min(hl.likely(column), width - 1), pixels.z)), 0, bins - 1)
        partial[bin + pixels.x * bins, part] += number(1, dtype)
        partial.update().unroll(pixels.x)
        output[x, y] += partial[x + parts.x * bins, parts.y]
    else:
        pixels, parts = hl.RDom([(0, rows)]), hl.RDom([(0, width), (0, threads)])
        pixels.where(pixels.x + part * rows < region.bottom - region.top)
        partial[x, part] = combine(partial[x, part], hl.cast(TYPES[dtype], value(x, pixels.x)))
        partial.update().reorder(x, pixels.x).vectorize(x, lanes_for(width), hl.TailStrategy.GuardWithIf)
        output[x, y] = combine(output[x, y], partial[parts.x, parts.y])
    partial.compute_root().align_storage(x, _VALUES_APART).update().parallel(part)
    return output
