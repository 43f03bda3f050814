"""The least and the greatest that each output value can be, if every node keeps within its tolerance.

Tolerances do not simply add: a threshold turns one level into 255, but only at the pixels next to its value. So the
graph is run on intervals, and each node widens its own result.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from .catalogue import Tolerance
from .graph import Graph, Node, Value
from .lowering import lower
from .planes import HostCall, Plane, Reduction, Stage, Step
from .ranges import INTEGER_LIMITS, RULES, Range
from .terms import Term, fold

# Intervals are worked in 64 bits, a band of this many pixels at a time.
_BAND_PIXELS = 16_384
# A table lookup whose index is less certain than this may give anything.
_WIDEST_GATHER = 8


def envelope(
    graph: Graph, inputs: Mapping[str, Any], tolerance: Callable[[Node], Tolerance]
) -> dict[Value, list[Range]]:
    """For each plane of each output. Where the least is above the greatest, the interval goes round the circle."""
    known = {value: [(each, each) for each in value.type.split(inputs[value.name])] for value in graph.inputs}
    last_reader = {value: node for node in graph.nodes for value in node.inputs}
    for node in graph.nodes:
        alone = graph.single(node)
        lowered = lower(alone)
        given = (each for value in alone.inputs for each in known[value])
        planes = {plane: _unbroken(plane, each) for plane, each in zip(lowered.inputs, given, strict=True)}
        for step in lowered.steps:
            planes.update(zip(step.outputs, _run(step, planes), strict=True))
        results = (_widened(plane, planes[plane], scaled(tolerance(node), node)) for plane in lowered.outputs)
        known.update({value: [next(results) for _ in value.valid] for value in node.outputs})
        for value in alone.inputs:
            if last_reader[value] is node and value not in graph.outputs:
                del known[value]
    return {value: known[value] for value in graph.outputs}


def _shaped(plane: Plane, array: Any) -> Any:
    return np.asarray(array).astype(plane.layout.dtype, copy=False).reshape(*plane.extents, plane.layout.channels)


def _unbroken(plane: Plane, interval: Range) -> Range:
    low, high = (_shaped(plane, end) for end in interval)
    if not (broken := low > high).any():
        return low, high
    return _shaped(plane, np.where(broken, plane.low, low)), _shaped(plane, np.where(broken, plane.high, high))


def scaled(tolerance: Tolerance, node: Node) -> Tolerance:
    """A level is a 256th of a U1 image's range, and so less than any pixel of one can be off."""
    return replace(tolerance, levels=tolerance.levels / 256) if node.inputs[0].type.format == "U1" else tolerance


def _widened(plane: Plane, interval: Range, tolerance: Tolerance) -> Range:
    low, high = interval
    if not (levels := tolerance.levels) or tolerance.dtype not in (None, plane.layout.dtype):
        return low, high
    if plane.layout.dtype not in INTEGER_LIMITS:
        return low - levels, high + levels
    (least, most), levels = INTEGER_LIMITS[plane.layout.dtype], int(levels)
    if not tolerance.circular:
        return np.maximum(low, least + levels) - levels, np.minimum(high, most - levels) + levels
    whole = high.astype(np.int64) - low + 2 * levels >= most - least
    return _shaped(plane, np.where(whole, least, low - levels)), _shaped(plane, np.where(whole, most, high + levels))


def _run(step: Step, planes: Mapping[Plane, Range]) -> list[Range]:
    if isinstance(step, HostCall):
        return _on_host(step, [planes[each] for each in step.inputs])
    assert isinstance(step, Stage | Reduction)
    (height, width), (output,) = step.extents, step.outputs
    dtype = output.layout.dtype if isinstance(step, Stage) else np.int64
    low, high = (np.empty((height, width, len(step.terms)), dtype) for _ in range(2))
    rows = max(_BAND_PIXELS // width, 1)
    for top in range(0, height, rows):
        band = _Band(planes, top, min(top + rows, height), width)
        for channel, ends in enumerate(fold(step.terms, band.interval)):
            low[top : top + rows, :, channel], high[top : top + rows, :, channel] = ends
    if isinstance(step, Reduction):
        low, high = (_shaped(output, end) for end in _reduced(step, low[step.region.slices], high[step.region.slices]))
    return [(low, high)]


def _on_host(step: HostCall, intervals: list[Range]) -> list[Range]:
    """From the middle of each interval. Bounds on a mean or a sum would hold that of an image with a node left out."""
    given = (
        _shaped(each, low / 2 + high / 2).reshape(each.layout.shape)
        for each, (low, high) in zip(step.inputs, intervals, strict=True)
    )
    made = map(_shaped, step.outputs, step.function(*given))
    return [(each, each) for each in made]


def _reduced(step: Reduction, low: Any, high: Any) -> Range:
    (output,) = step.outputs
    if step.kind != "histogram":
        function, initial = {"sum": (np.sum, 0), "minimum": (np.min, output.high), "maximum": (np.max, output.low)}[
            step.kind
        ]
        return function(low, initial=initial), function(high, initial=initial)  # type: ignore[operator]
    bins = output.extents[1]
    certain, starts, ends = (np.bincount(each.ravel(), minlength=bins) for each in (low[low == high], low, high))
    return certain, np.cumsum(starts - ends) + ends


class _Band:
    def __init__(self, planes: Mapping[Plane, Range], top: int, bottom: int, width: int) -> None:
        self._planes, self._rows, self._columns = planes, np.arange(top, bottom), np.arange(width)

    def interval(self, term: Term, operands: list[Range]) -> Range:
        dtype = term.dtype if term.is_float else np.int64
        match term.operation:
            case "constant":
                ends: Range = (term.low, term.high)
            case "row":
                ends = (self._rows[:, None],) * 2
            case "column":
                ends = (self._columns,) * 2
            case "tap":
                ends = self._tap(term)
            case "gather":
                ends = self._gather(term, *operands)
            case operation:
                ends = RULES[operation](
                    np, *((np.asarray(low, dtype), np.asarray(high, dtype)) for low, high in operands)
                )
        return np.asarray(ends[0], dtype), np.asarray(ends[1], dtype)

    def _tap(self, term: Term) -> Range:
        assert term.plane
        (height, width), (down, across), fill = term.plane.extents, term.offset, term.plane.fill
        rows, columns = self._rows + down, self._columns + across
        low, high = (
            end[..., term.channel].take(rows, 0, mode="clip").take(columns, 1, mode="clip")
            for end in self._planes[term.plane]
        )
        if fill is not None:
            for end in (low, high):
                end[(rows < 0) | (rows >= height)] = end[:, (columns < 0) | (columns >= width)] = fill
        return low, high

    def _gather(self, term: Term, rows: Range, columns: Range) -> Range:
        assert term.plane
        low, high = (end[..., term.channel] for end in self._planes[term.plane])
        spans = [last - first for first, last in (rows, columns)]
        least, most = term.high, term.low
        for down, across in product(*(range(min(int(span.max()), _WIDEST_GATHER) + 1) for span in spans)):
            at = np.minimum(rows[0] + down, rows[1]), np.minimum(columns[0] + across, columns[1])
            least, most = np.minimum(least, low[at]), np.maximum(most, high[at])
        vague = np.maximum(*spans) > _WIDEST_GATHER
        return np.where(vague, low.min(), least), np.where(vague, high.max(), most)
