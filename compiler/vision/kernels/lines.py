"""Line segments in a binary image."""

import math

from specc.schema.graph import MAX_EXTENT

from ..catalogue import Argument, Misuse, Tolerance, kernel, vx_input, vx_output
from ..datatypes import Array
from ..items import CAPACITY, Items
from ..parameters import Integer, Real
from ..planes import Data
from ..sequential import OnHost, sequential_values
from ..terms import float32
from .filters import BYTES_OR_BITS

_HALF_TURN = float32(math.pi)
_MOST_COUNTERS = 2**28
# Of a step: an angle in single precision may fall this short of a whole number of them.
_SLACK = 1e-3


@kernel(
    "vxHoughLinesPNode",
    (vx_input(), Argument("vx_hough_lines_p_t", "parameters"), vx_output(0, "vx_array"), vx_output(1, "vx_scalar")),
    BYTES_OR_BITS,
    {
        "threshold": Integer(1, 2**31 - 1),
        "line_length": Integer(0, MAX_EXTENT),
        "line_gap": Integer(0, MAX_EXTENT),
        "rho": Real(0.1, MAX_EXTENT, default=1.0),
        "theta": Real(0.001, 3.1416, default=float32(math.pi / 180)),
        "theta_min": Real(0, 3.1416, default=0.0),
        "theta_max": Real(0, 3.1416, default=_HALF_TURN),
        "capacity": CAPACITY,
    },
    tolerance=Tolerance(judges=(OnHost("lines.same_lines"), OnHost("lines.line_count"))),
    feature_set="enhanced_vision",
)
def hough_lines_p(
    image: Data,
    threshold: int,
    line_length: int,
    line_gap: int,
    rho: float,
    theta: float,
    theta_min: float,
    theta_max: float,
    capacity: int,
) -> tuple[Data, ...]:
    """The lines, and how many were found. Every pixel that is not 0 votes."""
    (source,) = image.planes
    last = min(int(theta_max / theta + _SLACK), int(_HALF_TURN / theta + _SLACK) - 1)
    angles = range(math.ceil(theta_min / theta - _SLACK), last + 1)
    if not angles:
        raise Misuse("no multiple of theta lies from theta_min to theta_max", "widen the range", "theta_min")
    if len(angles) * 2 * math.hypot(*source.extents) / rho > _MOST_COUNTERS:
        raise Misuse(f"on {image.type}, steps this fine need too many counters", "raise rho or theta", "rho")
    types = Items("lines", capacity), Array("count", "int64")
    limits = {"threshold": threshold, "length": line_length, "gap": line_gap}
    return sequential_values(
        "lines.trace", [source], types, valid=source.valid, angles=angles, theta=theta, rho=rho, **limits
    )
