"""Tracking keypoints from one image to the next."""

from ..catalogue import Argument, Misuse, Tolerance, kernel, vx_enum, vx_input, vx_output, vx_scalar
from ..items import Items
from ..parameters import Choice, Flag, Integer, Real
from ..planes import Data
from ..pyramids import Pyramid
from ..sequential import OnHost, sequential_values

_TERMINATIONS = {"iterations": 0xF000, "epsilon": 0xF001, "both": 0xF002}


@kernel("", (), {"image": ("U8",)}, dict.fromkeys(("columns", "rows"), Integer(1, 1024, default=10)))
def keypoint_grid(image: Data, columns: int, rows: int) -> Data:
    """The centres of so many cells of the image. It is no OpenVX node: a library is handed the list, untimed."""
    height, width = image.planes[0].extents
    made = [Items("keypoints", columns * rows)]
    return sequential_values("flow.grid", [], made, width=width, height=height, columns=columns, rows=rows)[0]


@kernel(
    "vxOpticalFlowPyrLKNode",
    (
        *(vx_input(at, "vx_pyramid" if at < 2 else "vx_array") for at in range(4)),
        vx_output(0, "vx_array"),
        vx_enum("termination", _TERMINATIONS),
        vx_scalar("epsilon", "vx_float32"),
        vx_scalar("num_iterations", "vx_uint32"),
        vx_scalar("use_initial_estimate", "vx_bool"),
        Argument("vx_size", "parameter", name="window_dimension"),
    ),
    {"old": ("pyramid",), "new": ("pyramid",), "points": ("keypoints",), "estimates": ("keypoints",)},
    {
        "termination": Choice(_TERMINATIONS, default="both"),
        "epsilon": Real(0, 100, default=0.01),
        "num_iterations": Integer(1, 1000, default=5),
        "use_initial_estimate": Flag(default=False),
        "window_dimension": Integer(3, 63, default=9),
    },
    tolerance=Tolerance(judges=(OnHost("matching.tracks"),)),
)
def optical_flow_pyr_lk(
    old: Data,
    new: Data,
    points: Data,
    estimates: Data,
    use_initial_estimate: bool,
    window_dimension: int,
    **stopping: object,
) -> Data:
    pyramid = old.type
    assert isinstance(pyramid, Pyramid)
    if pyramid.pixels != "U8":
        raise Misuse(f"old must be a pyramid of U8, not of {pyramid.pixels}", "use gaussian_pyramid", "old")
    if new.type != pyramid:
        raise Misuse(f"old is a {pyramid} and new a {new.type}, but they must be alike", "build both one way", "new")
    if estimates.type != points.type:
        message = f"points holds {points.type} and estimates {estimates.type}, but they must be alike"
        raise Misuse(message, "with no estimates, pass the points twice", "estimates")
    planes = [
        plane for each in (old, new, points, estimates if use_initial_estimate else points) for plane in each.planes
    ]
    shape = {"levels": pyramid.levels, "scale": pyramid.scale, "window": window_dimension}
    return sequential_values("flow.track", planes, [points.type], **shape, **stopping)[0]
