"""Kernels that move pixels: scaling, warps and remapping."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

from ..catalogue import Argument, Misuse, Parameters, Tolerance, kernel, vx_enum, vx_input, vx_output
from ..datatypes import Border, Image, Layout, Region
from ..maps import Map, Points, excess, lens, rectangle_within
from ..parameters import Choice, Integer, Real
from ..planes import Data, Plane, position, stage
from ..resampling import LEAST_SLACK, Sampler, area, bilinear, boxed, doubted, nearby, nearest, resampled
from ..sequential import sequential
from ..tables import ListOf
from ..terms import Term, apply, constant, maximum, minimum, select, to_float, to_integer
from .filters import BYTES_OR_BITS

Matrix = Sequence[Sequence[float]]
# Down, and across.
Nudge = tuple[int | None, int | None]

_BYTES = {"image": ("U8",)}
_SAMPLERS = {"nearest": nearest, "bilinear": bilinear, "area": area}
_READINGS = {"nearby": nearby, "boxed": boxed}
_VX_INTERPOLATION = vx_enum("interpolation", {name: 0x4000 + index for index, name in enumerate(_SAMPLERS)})
_LARGEST_EXTENT = 16_384
_MOST_AREA_REDUCTION = 32
_SIZE = dict.fromkeys(("width", "height"), Integer(1, _LARGEST_EXTENT, default=None))
_SAMPLING = {"interpolation": Choice(("nearest", "bilinear"), default="bilinear"), **_SIZE}
_NUMBER = Real(-1_000_000, 1_000_000)
_WARP_ARGUMENTS = (vx_input(), Argument("vx_matrix", "parameter", name="matrix"), _VX_INTERPOLATION, vx_output())
# Conformance allows 2% of a scaled image to be wrong, and 10% of a warped one. The stricter serves both.
_OUTLIERS = 0.02
# A library may keep only three fractional bits of a remap's points.
_TABLE_SLACK = 2**-4
_NUDGES = tuple(product((-1, 1), repeat=2))


def _sized(image: Data, width: int | None, height: int | None) -> Image:
    rows, columns = image.planes[0].extents
    return Image(image.format, width or columns, height or rows)


def _tolerance(nearest_readings: tuple[str, ...], parameters: Parameters) -> Tolerance:
    """Conformance lets each pixel of `nearest` be any neighbour, and of `area` anything between them.

    A shifted image would pass that, so here the whole output must follow one reading.
    """
    if parameters["interpolation"] == "bilinear":
        return Tolerance(1, outliers=_OUTLIERS)
    if parameters["interpolation"] == "area":
        finding = "this engine's `area` takes the nearest pixel and averages nothing, which only conformance allows"
        return Tolerance(1, readings=("boxed", "nearby"), findings=(("nearby", finding),), nudges=_NUDGES)
    return Tolerance(readings=nearest_readings, nudges=_NUDGES)


_SCALING, _WARPING = partial(_tolerance, ("nearby",)), partial(_tolerance, ("nearby", "floored"))


@kernel(
    "vxScaleImageNode",
    (vx_input(), vx_output(), _VX_INTERPOLATION),
    BYTES_OR_BITS,
    {"factor": Real(0, 16, default=None), **_SIZE, "interpolation": Choice(_SAMPLERS, default="bilinear")},
    tolerance=_SCALING,
)
def scale_image(
    image: Data,
    factor: float | None,
    width: int | None,
    height: int | None,
    interpolation: str,
    reading: str = "",
    nudge: Nudge = (None, None),
) -> Data:
    (source,), made = image.planes, _sized(image, width, height)
    if (factor is None) == (width is None and height is None):
        raise Misuse("it takes either factor, or width and height", "for example scale_image(image, factor=0.5)")
    if factor is not None:
        # Single precision leaves a factor such as 0.7 just too small.
        made = Image(image.format, *(int(extent * factor * (1 + 1e-7)) for extent in (made.width, made.height)))
        if not 0 < min(made.width, made.height) <= max(made.width, made.height) <= _LARGEST_EXTENT:
            raise Misuse(f"the result would be {made}", f"each side must be from 1 to {_LARGEST_EXTENT}", "factor")
    reduction = max(source.extents[0] / made.height, source.extents[1] / made.width)
    if interpolation == "area" and reduction > _MOST_AREA_REDUCTION:
        message = f"area shrinks by at most {_MOST_AREA_REDUCTION} times, not {reduction:g}"
        raise Misuse(message, "scale in two steps", "interpolation")
    samplers: list[Sampler] = [
        partial(_READINGS[reading], nudge=each) if reading else _SAMPLERS[interpolation] for each in nudge
    ]
    return Data(made, (resampled(source, made, samplers),))


def _slacks(matrix: Matrix, how: str) -> list[float]:
    """For x and y. Where a library rounds down a place that nothing else rounds, there is no doubt."""
    columns = [all(float(entry * 256).is_integer() for entry in column) for column in zip(*matrix, strict=True)]
    is_flat = all(row[2:] in ((), (last,)) for row, last in zip(matrix, (0, 0, 1), strict=True))
    return [0.0 if how == "floored" and is_exact and is_flat else LEAST_SLACK for is_exact in columns[:2]]


def _sampled(
    image: Data,
    made: Image,
    point: Sequence[Term],
    valid: Region | None,
    how: str,
    slacks: Sequence[float],
    nudge: Nudge,
) -> Data:
    """The image at (x, y). `how` is an interpolation, or a reading of `nearest` within these slacks."""
    (source,) = image.planes
    if how == "bilinear":
        pixel = _interpolated(source, point)
    else:
        x, y = point if how == "nearest" else map(doubted, point, slacks, nudge[::-1])
        pixel = _under(source, (y, x) if how == "floored" else (y + 0.5, x + 0.5))
    return Data(made, (stage([pixel], made.layouts[0], source.border, valid),))


def _under(source: Plane, place: Sequence[Term]) -> Term:
    """The pixel that holds a point, whose row comes first."""
    axes = list(zip(place, source.extents, strict=True))
    row, column = (to_integer(maximum(minimum(at, extent - 1.0), 0.0), "trunc") for at, extent in axes)
    pixel = source.gather(row, column)
    if (fill := source.fill) is not None:
        for at, extent in axes:
            pixel = select(at < 0, fill, select(at < extent, pixel, fill))
    return pixel


def _interpolated(source: Plane, point: Sequence[Term]) -> Term:
    # All that lies further out is alike.
    x, y = (maximum(minimum(at, extent + 0.0), -1.0) for at, extent in zip(point, source.extents[::-1], strict=True))
    column, row = to_integer(x, "floor"), to_integer(y, "floor")
    across, down = x - apply("floor", x), y - apply("floor", y)
    around = [[to_float(source.gather(row + dy, column + dx), "float32") for dx in (0, 1)] for dy in (0, 1)]
    above, below = (_between(left, right, across) for left, right in around)
    level = _between(above, below, down)
    return to_integer(maximum(minimum(level + 0.5 if source.layout.is_binary else level, 255.0), 0.0), "trunc")


def _between(first: Term, second: Term, share: Term) -> Term:
    return first + (second - first) * share


def _valid(image: Data, made: Image, place: Map) -> Region | None:
    (source,) = image.planes
    is_undefined = source.border.mode == "undefined"
    return rectangle_within(place, (made.height, made.width), source.valid) if is_undefined else None


def _transformed(matrix: Matrix, x: Any, y: Any) -> list[Any]:
    """For numbers and for terms."""
    return [x * across + y * down + offset for across, down, offset in zip(*matrix, strict=True)]


def _target(made: Image) -> tuple[Term, Term]:
    return to_float(position("column", made.width), "float32"), to_float(position("row", made.height), "float32")


@kernel(
    "vxWarpAffineNode",
    _WARP_ARGUMENTS,
    BYTES_OR_BITS,
    {"matrix": ListOf(ListOf(_NUMBER, 2, 2), 3, 3), **_SAMPLING},
    tolerance=_WARPING,
)
def warp_affine(
    image: Data, matrix: Matrix, interpolation: str, reading: str = "", nudge: Nudge = (None, None), **size: int | None
) -> Data:
    """The pixel (x, y) comes from the row vector (x, y, 1) times the matrix."""
    made = _sized(image, **size)
    valid = _valid(image, made, lambda x, y: tuple(_transformed(matrix, x, y)))
    point = _transformed(matrix, *_target(made))
    return _sampled(image, made, point, valid, reading or interpolation, _slacks(matrix, reading), nudge)


@kernel(
    "vxWarpPerspectiveNode",
    _WARP_ARGUMENTS,
    _BYTES,
    {"matrix": ListOf(ListOf(_NUMBER, 3, 3), 3, 3), **_SAMPLING},
    tolerance=_WARPING,
)
def warp_perspective(
    image: Data, matrix: Matrix, interpolation: str, reading: str = "", nudge: Nudge = (None, None), **size: int | None
) -> Data:
    """As an affine warp, with the first two results divided by the third."""
    made, least = _sized(image, **size), constant(1e-12, "float32")
    x, y, z = _transformed(matrix, *_target(made))
    if z.low < least.low and z.high > -least.low:
        if image.planes[0].border.mode == "undefined":
            message = "the matrix sends part of the image to infinity, so no rectangle is sure to be valid"
            raise Misuse(message, "set `border: constant`", "matrix")
        x, y, z = select(z < 0, -x, x), select(z < 0, -y, y), maximum(abs(z), least)

    def place(column: float, row: float) -> tuple[float, float]:
        across, down, depth = _transformed(matrix, max(column, 0), max(row, 0))
        return across / (depth or least.low), down / (depth or least.low)

    valid = _valid(image, made, place)
    return _sampled(image, made, (x / z, y / z), valid, reading or interpolation, _slacks(matrix, reading), nudge)


@kernel(
    "vxRemapNode",
    (vx_input(), Argument("vx_remap", "parameters"), _VX_INTERPOLATION, vx_output()),
    _BYTES,
    {
        "points": ListOf(ListOf(ListOf(_NUMBER, 2, 2), 1, _LARGEST_EXTENT), 1, _LARGEST_EXTENT, default=None),
        "distortion": Real(-0.25, 1, default=None),
        **_SAMPLING,
    },
    tolerance=_WARPING,
)
def remap(
    image: Data,
    points: Points | None,
    distortion: float | None,
    interpolation: str,
    reading: str = "",
    nudge: Nudge = (None, None),
    **size: int | None,
) -> Data:
    """By a table of each pixel's (x, y) in the source: rows of `points`, or those of a lens with this `distortion`."""
    (source,), made, valid = image.planes, _sized(image, **size), None
    if distortion is not None and points is None:
        valid = _valid(image, made, lens(source.extents, (made.height, made.width), distortion))
    elif points is None or distortion is not None or any(size.values()):
        message = "it takes either distortion, or points, which also give the result's size"
        raise Misuse(message, "for example remap(image, distortion=0.2)")
    else:
        made = Image("U8", len(points[0]), len(points))
        if source.border.mode == "undefined" and any(excess(each, source.valid) for row in points for each in row):
            raise Misuse("some points are not inside the image's valid pixels", "set `border: constant`", "points")
    layouts = [Layout("float32", (made.height, made.width))] * 2
    planes = sequential(
        "tables.coordinates", [], layouts, Border(), source=source.extents, points=points, distortion=distortion
    )
    slacks = [0.0 if reading == "floored" else _TABLE_SLACK] * 2
    return _sampled(image, made, [plane[0, 0] for plane in planes], valid, reading or interpolation, slacks, nudge)
