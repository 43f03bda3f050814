"""Planes of another size. Each axis has its own filter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil, comb, floor

from .datatypes import Border, Image, Layout, Region
from .planes import Plane, position, stage
from .terms import (
    Operand,
    Term,
    apply,
    constant,
    integer_type,
    maximum,
    minimum,
    saturate,
    select,
    to_float,
    to_integer,
)

# Finer weights would need 64 bits. These are within an eighth of a level on each axis.
_FINEST_WEIGHT = 1024
# Weights that repeat within so many pixels of a row can be constants.
LONGEST_PERIOD = 4
# In source pixels: what single precision leaves open in a position, and what a step in fixed point may add up to.
LEAST_SLACK, _FINEST_STEP, _MOST_DRIFT = 2**-7, 2**-16, 2**-3


@dataclass(frozen=True)
class Filter:
    """A target pixel is a weighted sum of source pixels along one axis."""

    # Each index in the source, with its weight.
    taps: Sequence[tuple[Term, Operand]]
    # What the weights add up to.
    unit: int = 1
    # How far from the target pixel's centre a pixel that it needs can lie, in source pixels.
    reach: float = 0.5


# From the target's position, and the extents of the source and the target.
Sampler = Callable[[Term, int, int], Filter]


def nearest_index(at: Term, source: int, target: int) -> Term:
    """The source pixel under the target pixel's centre."""
    if source % target == 0:
        return source // target * at + source // target // 2
    if source == 2 * target - 1:
        return 2 * at
    if target % source == 0:
        return at // (target // source)
    return minimum(to_integer(_centre(at, source, target), "floor"), source - 1)


def _centre(at: Term, source: int, target: int) -> Term:
    """In single precision, which decides the ties as libraries do."""
    return (to_float(at, "float32") + 0.5) * (source / target)


def doubted(place: Term, slack: float, nudge: int | None = None) -> Term:
    """Anywhere within the slack; or, with a nudge of −1 or 1, at that end of it."""
    return apply("nearby", place, slack) if nudge is None else place + nudge * slack


def _doubted_index(place: Term, source: int, target: int, nudge: int | None = None) -> Term:
    """Libraries step along a row in fixed point, which drifts unless the step is whole."""
    drift = min(target * _FINEST_STEP, _MOST_DRIFT) if source % target else 0
    return _within(to_integer(doubted(place, LEAST_SLACK + drift, nudge), "floor"), source - 1)


def nearby_index(at: Term, source: int, target: int, nudge: int | None = None) -> Term:
    """As `nearest_index`, but a centre on the line between two pixels may fall in either."""
    return _doubted_index(_centre(at, source, target), source, target, nudge)


def nearest(at: Term, source: int, target: int) -> Filter:
    return Filter([(nearest_index(at, source, target), 1)])


def nearby(at: Term, source: int, target: int, nudge: int | None = None) -> Filter:
    return Filter([(nearby_index(at, source, target, nudge), 1)])


def bilinear(at: Term, source: int, target: int) -> Filter:
    """Between the pixels either side of (at + ½) · source / target − ½."""
    step, period = Fraction(source, target).as_integer_ratio()
    if period == 1:
        return _mean([step * at + offset for offset in range((step - 1) // 2, step // 2 + 1)], 1)
    unit, place = 2 * period, 2 * step * at + (step - period)
    before = place // unit
    weight = _within(place - before * unit, unit)
    if unit > _FINEST_WEIGHT:
        weight, unit = (weight * _FINEST_WEIGHT + period) // unit, _FINEST_WEIGHT
    return Filter([(before, unit - weight), (before + 1, weight)], unit, 1)


def area(at: Term, source: int, target: int) -> Filter:
    """Each source pixel counts as much as the target pixel covers of it."""
    step, period = Fraction(source, target).as_integer_ratio()
    if period == 1:
        return _mean([step * at + offset for offset in range(step)], step / 2)
    start = step * at
    indices = [start // period + offset for offset in range((step + period - 2) // period + 1)]
    covered = [minimum((each + 1) * period, start + step) - maximum(each * period, start) for each in indices]
    weights = [_within(each, min(step, period)) for each in covered]
    return Filter(list(zip(indices, weights, strict=True)), step, (step / period + 1) / 2)


def boxed(at: Term, source: int, target: int, nudge: int | None = None) -> Filter:
    """An area by the even mean of whole pixels, from the first that the target pixel covers."""
    count, start = max(floor(source / target + 0.5), 1), to_float(at, "float32") * (source / target)
    first = _doubted_index(start, source, target, nudge) if source % target else count * at
    return _mean([first + offset for offset in range(count)], count / 2)


def gaussian(size: int, centre: Term) -> Filter:
    taps = [(centre + (index - size // 2), comb(size - 1, index)) for index in range(size)]
    # Libraries differ by a pixel in where they put the centre.
    return Filter(taps, 2 ** (size - 1), size // 2 + 1)


def doubling(at: Term, _source: int, _target: int) -> Filter:
    """The 5-tap Gaussian over the source with a zero after each pixel: 1 6 1 on a pixel, and 4 4 between two."""
    on_pixel, middle = apply("and", at, 1) < 1, at >> 1
    weights = (select(on_pixel, *pair) for pair in ((1, 0), (6, 4), (1, 4)))
    return Filter([(middle + offset, weight) for offset, weight in enumerate(weights, -1)], 8, 1.5)


def _mean(indices: Sequence[Term], reach: float) -> Filter:
    return Filter([(index, 1) for index in indices], len(indices), reach)


def _within(term: Term, most: int) -> Term:
    return maximum(minimum(term, most), 0)


def replicating(sampler: Sampler) -> Sampler:
    """One that repeats the edge, whatever the graph's border."""

    def sample(at: Term, source: int, target: int) -> Filter:
        own = sampler(at, source, target)
        return replace(own, taps=[(_within(index, source - 1), weight) for index, weight in own.taps])

    return sample


def rounded(total: Term, unit: int) -> Term:
    return (total + unit // 2) // unit


def resampled(
    plane: Plane, made: Image, samplers: Sequence[Sampler], finish: Callable[[Term, int], Term] = rounded
) -> Plane:
    """With a sampler for each axis. `finish` makes a pixel of the weighted sum and the sum of the weights."""
    (layout,), height, width, (rows, columns) = made.layouts, made.height, made.width, plane.extents
    down = samplers[0](position("row", height), rows, height)
    across = samplers[1](position("column", width), columns, width)
    (top, bottom), (left, right) = _span(plane, 0, height, down), _span(plane, 1, width, across)
    valid = Region(left, top, right, bottom)
    if len(down.taps) == len(across.taps) == down.unit * across.unit == 1:
        return stage([plane.gather(down.taps[0][0], across.taps[0][0])], layout, plane.border, valid)
    # Columns with no short period are fetched one by one, which is best done on the fewer rows.
    is_down_first = height <= rows or Fraction(width, columns).numerator <= LONGEST_PERIOD
    first, extents = (down, (height, columns)) if is_down_first else (across, (rows, width))
    total = _along(plane, is_down_first, first)
    border = Border(plane.border.mode, (plane.fill or 0) * first.unit)
    combined = stage([total], Layout(integer_type(total.low, max(total.high, border.value)), extents), border)
    total = _along(combined, not is_down_first, across if is_down_first else down)
    return stage([saturate(finish(total, down.unit * across.unit), layout.dtype)], layout, plane.border, valid)


def _along(plane: Plane, is_down: bool, filter: Filter) -> Term:
    row, column = map(position, ("row", "column"), plane.extents)
    pixels = (plane.gather(index, column) if is_down else plane.gather(row, index) for index, _ in filter.taps)
    return constant(sum(pixel * weight for pixel, (_, weight) in zip(pixels, filter.taps, strict=True)))


def _span(plane: Plane, axis: int, target: int, filter: Filter) -> tuple[int, int]:
    """From the first target pixel that has only valid source pixels within its reach, to after the last."""
    source, valid = plane.extents[axis], plane.valid.slices[axis]
    if plane.border.mode != "undefined":
        return 0, target
    half, scale, reach = Fraction(1, 2), Fraction(target, source), Fraction(filter.reach)
    first, last = (valid.start - half + reach) * scale - half, (valid.stop + half - reach) * scale - half
    return max(ceil(first), 0), min(floor(last) + 1, target)
