"""Planes, and the steps that fill them. A kernel's definition is a function from `Data` to `Data`."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from .datatypes import Border, DataType, Image, Layout, Region
from .ranges import INTEGER_LIMITS
from .terms import Operand, Term, constant, integer_type, maximum, minimum, select, walk


@dataclass(eq=False, repr=False)
class Plane:
    """A two-dimensional array. `plane[down, across]` is the pixel at that offset from the one being computed."""

    layout: Layout
    border: Border
    valid: Region
    low: float
    high: float
    # None for an input.
    step: "Step | None" = None
    _taps: dict[tuple[int, int, int], Term] = field(default_factory=dict)

    @classmethod
    def unknown(cls, layout: Layout, border: Border, valid: Region | None = None) -> "Plane":
        """A plane that may hold anything."""
        largest = 3.4e38 if layout.dtype == "float32" else math.sqrt(1e308)
        limits = layout.limits if layout.dtype in INTEGER_LIMITS else (-largest, largest)
        return cls(layout, border, valid or _whole(layout), *limits)

    @property
    def extents(self) -> tuple[int, int]:
        return self.layout.extents

    @property
    def fill(self) -> int | None:
        """The pixel outside, or None for the nearest one inside."""
        fill = self.border.fill
        return min(fill, 1) if fill and self.layout.is_binary else fill

    def __getitem__(self, offset: tuple[int, int]) -> Term:
        return self.tap(*offset)

    def tap(self, down: int = 0, across: int = 0, channel: int = 0) -> Term:
        if (key := (down, across, channel)) not in self._taps:
            ends = [self.low, self.high]
            if (down or across) and self.fill is not None:
                ends.append(self.fill)
            self._taps[key] = Term("tap", (), min(ends), max(ends), self.layout.dtype, self, (down, across), channel)
        return self._taps[key]

    def gather(self, row: Operand, column: Operand, channel: int = 0) -> Term:
        """The pixel at a computed position, or the border's. It serves warps, tables, and planes of another size."""
        limits = list(zip((constant(row), constant(column)), self.extents, strict=True))
        inside = tuple(maximum(minimum(index, extent - 1), 0) for index, extent in limits)
        pixel = Term("gather", inside, self.low, self.high, self.layout.dtype, self, channel=channel)
        if (fill := self.fill) is not None:
            for index, extent in limits:
                pixel = select(index < 0, fill, select(index < extent, pixel, fill))
        return pixel


class Step:
    """Fills `outputs` from `inputs`."""

    outputs: tuple[Plane, ...]
    inputs: tuple[Plane, ...]


class _OverPixels(Step):
    def __init__(self, terms: Sequence[Term], extents: tuple[int, int]) -> None:
        self.extents = extents
        self._take(terms)

    def with_terms(self, terms: Sequence[Term]) -> Self:
        """Another way to fill the same outputs."""
        step = copy.copy(self)
        step._take(terms)
        return step

    def _take(self, terms: Sequence[Term]) -> None:
        self.terms = tuple(terms)
        self.reads = [term for term in walk(terms) if term.plane]
        self.inputs = tuple(dict.fromkeys(term.plane for term in self.reads if term.plane))
        assert all(term.plane.extents == self.extents for term in self.reads if term.plane and term.operation == "tap")


class Stage(_OverPixels):
    """Every pixel of the output is `terms`, one for each channel."""


class Reduction(_OverPixels):
    """Folds one integer term over `region`: into its `sum`, `minimum` or `maximum`, or a `histogram` of its values."""

    def __init__(self, kind: str, term: Term, extents: tuple[int, int], region: Region) -> None:
        super().__init__([term], extents)
        self.kind, self.region = kind, region


@dataclass(eq=False, repr=False)
class HostCall(Step):
    """Sequential work that all engines share: `function` takes NumPy arrays, and returns one for each output."""

    function: Callable[..., Sequence[Any]]
    inputs: tuple[Plane, ...]


def position(axis: str, extent: int) -> Term:
    """The `row` or the `column` of the pixel being computed."""
    return Term(axis, (), 0, extent - 1, "int32") if extent > 1 else constant(0)


def stage(terms: Sequence[Term], layout: Layout, border: Border, valid: Region | None = None) -> Plane:
    """The terms must fit the layout's dtype. By default a pixel is valid where all of its taps are."""
    if layout.is_binary:
        terms = [minimum(term, 1) for term in terms]
    step = Stage(terms, layout.extents)
    if valid is None:
        valid = _whole(layout)
        for read in step.reads:
            if read.plane and read.operation == "tap" and read.plane.border.mode == "undefined":
                valid &= read.plane.valid.moved(-read.offset[0], -read.offset[1])
    low, high = min(term.low for term in terms), max(term.high for term in terms)
    least, most = INTEGER_LIMITS.get(layout.dtype, (low, high))
    assert least <= low and high <= most and len(terms) == layout.channels
    step.outputs = (Plane(layout, border, valid, low, high, step),)
    return step.outputs[0]


def reduction(kind: str, term: Term, over: Plane, bins: int = 0) -> Plane:
    """One row: the `bins` counts of a histogram, whose term is a bin's index; otherwise one number."""
    step = Reduction(kind, term, over.extents, over.valid)
    count = math.prod(over.extents)
    totals = {"histogram": (0, count), "sum": (min(term.low, 0) * count, max(term.high, 0) * count)}
    low, high = totals.get(kind, (term.low, term.high))
    assert kind != "histogram" or 0 <= term.low <= term.high < bins
    layout = Layout(integer_type(min(low, -(2**31)), high), (1, bins or 1))
    step.outputs = (Plane(layout, Border(), _whole(layout), low, high, step),)
    return step.outputs[0]


def host_call(
    function: Callable[..., Sequence[Any]], inputs: Sequence[Plane], layouts: Sequence[Layout], border: Border
) -> tuple[Plane, ...]:
    """With no inputs it is a table, which is computed once, when the graph is verified."""
    step = HostCall(function, tuple(inputs))
    step.outputs = tuple(Plane.unknown(layout, border) for layout in layouts)
    for plane in step.outputs:
        plane.step = step
    return step.outputs


def _whole(layout: Layout) -> Region:
    height, width = layout.extents
    return Region(0, 0, width, height)


@dataclass(frozen=True)
class Data:
    """A value as a kernel's definition sees it. `image[down, across]` is a pixel of its first plane."""

    type: DataType
    planes: tuple[Plane, ...]

    @classmethod
    def unknown(cls, type: DataType, border: Border, valid: Sequence[Region] = ()) -> "Data":
        regions = valid or [_whole(layout) for layout in type.layouts]
        return cls(type, tuple(Plane.unknown(each, border, at) for each, at in zip(type.layouts, regions, strict=True)))

    @property
    def format(self) -> str:
        return self.type.format

    @cached_property
    def pixel(self) -> Term:
        return self[0, 0]

    def __getitem__(self, offset: tuple[int, int]) -> Term:
        return self.planes[0][offset]

    def image(self, format: str, term: Term, narrow: Callable[[Term, str], Term] | None = None) -> "Data":
        """An image of this one's size. `narrow` is `saturate` or `wrap`, for a term that may not fit the format."""
        height, width = self.planes[0].extents
        made = Image(format, width, height)
        (layout,) = made.layouts
        return Data(made, (stage([narrow(term, layout.dtype) if narrow else term], layout, self.planes[0].border),))
