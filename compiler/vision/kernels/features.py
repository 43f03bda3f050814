"""Edges and corners. Stages mark the candidates, and a sequential step chooses among them."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from math import comb
from typing import NamedTuple

from ..catalogue import Argument, Misuse, Tolerance, kernel, vx_enum, vx_input, vx_output, vx_scalar
from ..datatypes import Array, Border, Layout, Region
from ..items import CAPACITY, Items
from ..parameters import Choice, Flag, Integer, OneOf, Real
from ..planes import Data, Plane, position, stage
from ..sequential import OnHost, sequential, sequential_values
from ..terms import Operand, Term, apply, constant, distance, integer_type, maximum, minimum, select, to_float
from .pointwise import MASK_FORMAT

_BYTES = {"image": ("U8",)}
_WINDOW = OneOf((3, 5, 7), default=3)
_DERIVATIVES = {3: (1,), 5: (2, 1), 7: (5, 4, 1)}
_NORMS = {"L1": 0x10000, "L2": 0x10001}
# tan 22.5°, in sixteen fractional bits.
_TANGENT = 27146
_ZERO_OUTSIDE = Border("constant", 0)
# What Canny's stages leave for `host.edges`: a weak pixel, a weak one to trace from, and a certain edge.
WEAK, SEED, EDGE = 1, 3, 128
# Each settles the weak pixels next to an edge, in vectors, for much less than tracing them costs.
_SPREADING_STAGES = 2
# FAST's circle of radius 3, as (down, across).
_QUARTER = ((-3, 0), (-3, 1), (-2, 2), (-1, 3))
_HALF = (*_QUARTER, *((across, -down) for down, across in _QUARTER))
_CIRCLE = (*_HALF, *((-down, -across) for down, across in _HALF))


class _Tracing(NamedTuple):
    # Which of two equal neighbours is kept. The conformance suite keeps the `first` in a row or a column, and
    # the specification `both`.
    ties: str
    # As a library does that has no valid regions.
    through_undefined: bool


_OWN_TRACING, *_TRACINGS = (_Tracing(*each) for each in product(("first", "neither", "both"), (False, True)))


def _number(name: str, ctype: str = "vx_int32") -> Argument:
    return Argument(ctype, "parameter", name=name)


def _stored(term: Term, like: Plane, border: Border = _ZERO_OUTSIDE) -> Plane:
    dtype = term.dtype if term.is_float else integer_type(term.low, term.high)
    return stage([term], Layout(dtype, like.extents), border)


def _inner(plane: Plane, margin: int) -> Region:
    return plane.valid.moved(margin, margin) & plane.valid.moved(-margin, -margin)


def _total(terms: Sequence[Term]) -> Term:
    return reduce(Term.__add__, terms)


def _gradient(image: Data, size: int) -> tuple[Term, Term]:
    """Sobel's, across and down. Rows come first in both, so that an engine can share them."""
    offsets = range(-(size // 2), size // 2 + 1)

    def smoothed(terms: Sequence[Term]) -> Term:
        return _total([term * comb(size - 1, at) for at, term in enumerate(terms)])

    def derived(terms: Sequence[Term]) -> Term:
        middle = size // 2
        return _total([(terms[middle + at] - terms[middle - at]) * by for at, by in enumerate(_DERIVATIVES[size], 1)])

    window = [[image[down, across] for across in offsets] for down in offsets]
    return smoothed([derived(row) for row in window]), derived([smoothed(row) for row in window])


def _sector(x: Term, y: Term) -> Term:
    """The gradient's direction: 0 is across, 1 down, 2 down to the right and 3 down to the left."""
    across, down = abs(x), abs(y)
    shallow = across * _TANGENT >> 16
    diagonal = select(x < 0, select(y < 0, 2, 3), select(y < 0, 3, 2))
    return select(down > shallow, select(down > shallow + 2 * across, 1, diagonal), 0)


def _beside_edge(marks: Plane, mark: int) -> Plane:
    """With the weak pixels that touch an edge marked anew."""
    nearby = maximum(*(maximum(*(marks[down, across] for across in (-1, 0, 1))) for down in (-1, 0, 1)))
    return _stored(select(nearby < EDGE, marks[0, 0], select(marks[0, 0] < WEAK, 0, maximum(marks[0, 0], mark))), marks)


@kernel(
    "vxCannyEdgeDetectorNode",
    (
        vx_input(),
        Argument("vx_threshold", "parameters"),
        _number("gradient_size"),
        vx_enum("norm", _NORMS),
        vx_output(),
    ),
    _BYTES,
    {
        **dict.fromkeys(("lower", "upper"), Integer(0, 2**15 - 1)),
        "gradient_size": _WINDOW,
        "norm": Choice(_NORMS, default="L1"),
        "to": MASK_FORMAT,
    },
    tolerance=Tolerance(readings=tuple(_TRACINGS), judges=(OnHost("matching.edges"),)),
)
def canny_edge_detector(
    image: Data, lower: int, upper: int, gradient_size: int, norm: str, to: str, reading: _Tracing = _OWN_TRACING
) -> Data:
    if lower > upper:
        raise Misuse("lower is above upper", "swap them", "lower")
    (plane,), (x, y) = image.planes, _gradient(image, gradient_size)
    length, power = (abs(x) + abs(y), 1) if norm == "L1" else (x * x + y * y, 2)
    # One plane holds both, so a neighbour is shorter if it is below `least`, and no longer if it is not above `most`.
    packed = _stored(4 * length + _sector(x, y), plane)
    sector, most = apply("and", packed[0, 0], 3), apply("or", packed[0, 0], 3)
    least = 4 * (packed[0, 0] >> 2)

    def along(across: Operand, down: Operand, right: Operand, left: Operand) -> Term:
        return select(sector < 2, select(sector < 1, across, down), select(sector < 3, right, left))

    before = along(packed[0, -1], packed[-1, 0], packed[-1, -1], packed[-1, 1])
    after = along(packed[0, 1], packed[1, 0], packed[1, 1], packed[1, -1])
    bounds = {"first": (least, select(sector < 2, most + 1, least)), "neither": (least, least), "both": (most + 1,) * 2}
    before_bound, after_bound = bounds[reading.ties]
    mark = select(least > 4 * upper**power, EDGE, select(least > 4 * lower**power, WEAK, 0))
    mark = select(before < before_bound, select(after < after_bound, mark, 0), 0)
    valid = _inner(plane, gradient_size // 2 + 1) if plane.border.mode == "undefined" else plane.valid
    marks = _stored(mark, plane) if reading.through_undefined else _within(valid, mark, plane)
    for mark_as in (*[EDGE] * _SPREADING_STAGES, SEED):
        marks = _beside_edge(marks, mark_as)
    (edges,) = sequential("edges.trace", [marks], [plane.layout], plane.border)
    edges.valid = valid
    found = Data(image.type, (edges,))
    return found if to == "U8" else found.image(to, found.pixel)


def _within(region: Region, term: Term, like: Plane) -> Plane:
    """Zero outside the region."""
    row, column = map(position, ("row", "column"), like.extents)
    zero = constant(0.0, term.dtype) if term.is_float else 0
    for index, start, end in ((column, region.left, region.right), (row, region.top, region.bottom)):
        term = select(index < start, zero, select(index < end, term, zero))
    return _stored(term, like)


def _peak(scores: Plane, floor: float, keeps_ties: bool = True) -> Term:
    """The score if it is above the floor and its eight neighbours, or else zero. Of equal ones, the last is kept."""
    above, below = (maximum(*(scores[down, across] for across in (-1, 0, 1))) for down in (-1, 1))
    own = scores[0, 0]
    zero = constant(0.0, own.dtype) if own.is_float else 0
    earlier, later = maximum(above, scores[0, -1]), apply("maximum", maximum(below, scores[0, 1]), floor)
    return select(own < earlier, zero, select(own > (later if keeps_ties else maximum(earlier, later)), own, zero))


_CORNER_OUTPUTS = (vx_output(0, "vx_array"), vx_output(1, "vx_scalar", is_optional=True))


def _corners(chooser: str, scores: Plane, capacity: int, **options: float) -> tuple[Data, ...]:
    return sequential_values(chooser, [scores], [Items("keypoints", capacity), Array("count", "int64")], **options)


@kernel(
    "vxHarrisCornersNode",
    (
        vx_input(),
        *(vx_scalar(name, "vx_float32") for name in ("strength_thresh", "min_distance", "sensitivity")),
        *map(_number, ("gradient_size", "block_size")),
        *_CORNER_OUTPUTS,
    ),
    _BYTES,
    {
        "strength_thresh": Real(0, 1e9),
        "min_distance": Real(0, 30, default=5.0),
        "sensitivity": Real(0, 0.25, default=0.04),
        "gradient_size": _WINDOW,
        "block_size": _WINDOW,
        "capacity": CAPACITY,
    },
    tolerance=Tolerance(judges=(OnHost("matching.corners"), OnHost("matching.corner_count"))),
)
def harris_corners(
    image: Data,
    strength_thresh: float,
    min_distance: float,
    sensitivity: float,
    gradient_size: int,
    block_size: int,
    capacity: int,
) -> tuple[Data, ...]:
    """The corners, strongest first, and how many there are, which may be more than the list holds."""
    (plane,), offsets = image.planes, range(-(block_size // 2), block_size // 2 + 1)
    x, y = (_stored(to_float(each, "float32"), plane) for each in _gradient(image, gradient_size))

    def summed(a: Plane, b: Plane) -> Term:
        row = _stored(_total([a[0, across] * b[0, across] for across in offsets]), plane)
        return _total([row[down, 0] for down in offsets])

    xx, xy, yy = summed(x, x), summed(x, y), summed(y, y)
    trace, scale = xx + yy, (2 ** (gradient_size - 1) * block_size * 255.0) ** -4
    response = (xx * yy - xy * xy - trace * trace * sensitivity) * scale
    # A peak is one only if the responses all round it are defined.
    inner = _inner(plane, gradient_size // 2 + block_size // 2 + 1)
    peaks = _within(inner, _peak(_stored(response, plane), strength_thresh), plane)
    return _corners("corners.strongest_apart", peaks, capacity, distance=min_distance)


def _best_arc(circle: Sequence[Term], along: Callable[..., Term], among: Callable[..., Term]) -> Term:
    """`among` the sixteen arcs of nine pixels, of `along` each. Two arcs share each run of eight."""
    runs = {start: along(circle[start], circle[(start + 1) % 16]) for start in range(0, 16, 2)}
    for length in (2, 4):
        runs = {start: along(run, runs[(start + length) % 16]) for start, run in runs.items()}
    return among(*(along(run, among(circle[start - 1], circle[(start + 8) % 16])) for start, run in runs.items()))


@kernel(
    "vxFastCornersNode",
    (
        vx_input(),
        vx_scalar("strength_thresh", "vx_float32"),
        _number("nonmax_suppression", "vx_bool"),
        *_CORNER_OUTPUTS,
    ),
    _BYTES,
    {"strength_thresh": Real(0, 255.999), "nonmax_suppression": Flag(default=True), "capacity": CAPACITY},
    tolerance=lambda parameters: Tolerance(
        judges=(
            OnHost("matching.same_corners" if parameters["nonmax_suppression"] else "matching.same_unranked_corners"),
            OnHost("matching.same_count"),
        )
    ),
)
def fast_corners(
    image: Data, strength_thresh: float, nonmax_suppression: bool, capacity: int, reading: str | None = None
) -> tuple[Data, ...]:
    """The corners, row by row, and how many there are. A corner's strength is the greatest threshold that it passes.

    In the reading `untied`, which is OpenCV's, a corner must be stronger than each neighbour, and than 0.
    """
    (plane,), circle, own = image.planes, [image[offset] for offset in _CIRCLE], image.pixel
    bright, dark = maximum(_best_arc(circle, minimum, maximum), own), minimum(_best_arc(circle, maximum, minimum), own)
    contrast = maximum(distance(bright, own), distance(own, dark))
    scores = _within(_inner(plane, 3), select(contrast > int(strength_thresh), contrast, 0), plane)
    if nonmax_suppression:
        scores = _stored(_peak(scores, 1, keeps_ties=False) if reading else _peak(scores, 0), plane)
    return _corners("corners.in_rows", scores, capacity)
