"""Kernels that sum up an image's valid region."""

from dataclasses import replace

from ..catalogue import Argument, Misuse, Tolerance, kernel, vx_input, vx_output
from ..datatypes import Array, Border, Distribution, Image, Layout, Region
from ..items import CAPACITY, Items
from ..parameters import Integer
from ..planes import Data, Plane, position, reduction, stage
from ..sequential import OnHost, sequential, sequential_values
from ..terms import apply, maximum, select
from .filters import BYTES_OR_BITS

_BYTES = {"image": ("U8",)}
_LEVELS = 256


def _valid_plane(image: Data) -> Plane:
    if (plane := image.planes[0]).valid.empty:
        raise Misuse("the image has no valid pixel at this size", "use larger images, or set `border`", "image")
    return plane


@kernel(
    "vxHistogramNode",
    (vx_input(), vx_output(0, "vx_distribution")),
    _BYTES,
    {
        "bins": Integer(1, _LEVELS, default=_LEVELS),
        "offset": Integer(0, _LEVELS - 1, default=0),
        "range": Integer(1, _LEVELS, default=_LEVELS),
    },
)
def histogram(image: Data, bins: int, offset: int, range: int) -> Data:
    if bins > range:
        raise Misuse(f"{range} levels cannot fill {bins} bins", f"give bins={range}, or fewer", "bins")
    level = image.pixel - offset if offset else image.pixel
    index = maximum(level, 0) if bins == range else maximum(level, 0) * bins // range
    # One more bin takes the pixels outside the range.
    index = select(level < 0, bins, apply("minimum", index, bins) if index.high > bins else index)
    counts = reduction("histogram", index, _valid_plane(image), bins + 1)
    made = Distribution(bins, offset, range)
    return Data(made, (stage([counts.gather(0, position("column", bins))], made.layouts[0], Border()),))


@kernel("vxEqualizeHistNode", (vx_input(), vx_output()), _BYTES, tolerance=Tolerance(1))
def equalize_hist(image: Data) -> Data:
    counts = reduction("histogram", image.pixel, _valid_plane(image), _LEVELS)
    (table,) = sequential("statistics.equalizing_table", [counts], [Layout("uint8", (_LEVELS,))], Border())
    return image.image("U8", table.gather(0, image.pixel))


@kernel(
    "vxMeanStdDevNode",
    (vx_input(), *(Argument("vx_scalar", "output", at, holds="vx_float32", bare_in_immediate=True) for at in (0, 1))),
    BYTES_OR_BITS,
    tolerance=Tolerance(1e-4 * _LEVELS),
)
def mean_std_dev(image: Data) -> tuple[Data, ...]:
    plane = _valid_plane(image)
    return sequential_values("statistics.moments", [plane], [Array("scalar", "float32")] * 2, valid=plane.valid)


_PLACES = OnHost("matching.same_places")


@kernel(
    "vxMinMaxLocNode",
    (vx_input(), *(vx_output(at, "vx_array" if at in (2, 3) else "vx_scalar", is_optional=at > 1) for at in range(6))),
    {"image": ("U8", "S16")},
    {"capacity": replace(CAPACITY, default=1)},
    tolerance=Tolerance(judges=(None, None, _PLACES, _PLACES)),
)
def min_max_loc(image: Data, capacity: int) -> tuple[Data, ...]:
    """The least and the greatest value, where each is, and how often."""
    plane = _valid_plane(image)
    types = [Array("scalar", plane.layout.dtype), Items("coordinates", capacity), Array("scalar", "uint32")]
    return sequential_values(
        "statistics.extremes", [plane], [each for each in types for _ in range(2)], valid=plane.valid
    )


@kernel("vxIntegralImageNode", (vx_input(), vx_output()), _BYTES)
def integral_image(image: Data) -> Data:
    """Sums wrap round at 2³². Each takes in the top left corner, so none is valid unless that is."""
    (plane,) = image.planes
    made = Image("U32", *plane.extents[::-1])
    (sums,) = sequential("statistics.integrate", [plane], made.layouts, plane.border)
    sums.valid = Region(0, 0, 0, 0) if plane.valid.left or plane.valid.top else plane.valid
    return Data(made, (sums,))
