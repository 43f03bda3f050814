"""Sobel's gradient, and its length and direction."""

import math

from ..catalogue import Tolerance, kernel, require_same_size, vx_input, vx_output
from ..planes import Data
from ..terms import apply, saturate, to_float, to_integer, wrap
from .filters import rows, smoothed

_ARGUMENTS = (vx_input(0), vx_input(1), vx_output())
_GRADIENT = {"x": ("S16",), "y": ("S16",)}
# Up to here, no root lies so near a half that single precision would round it the wrong way.
_SINGLE_PRECISION_SQUARES = 2**21


@kernel("vxSobel3x3Node", (vx_input(), *(vx_output(at, is_optional=True) for at in (0, 1))), {"image": ("U8",)})
def sobel3x3(image: Data) -> tuple[Data, Data]:
    above, _, below = window = rows(image)
    across = smoothed(*(right - left for left, _, right in window))
    return image.image("S16", across), image.image("S16", smoothed(*below) - smoothed(*above))


@kernel("vxMagnitudeNode", _ARGUMENTS, _GRADIENT, tolerance=Tolerance(1))
def magnitude(x: Data, y: Data) -> Data:
    require_same_size(x=x, y=y)
    squared = x.pixel * x.pixel + y.pixel * y.pixel
    length = apply("sqrt", to_float(squared, "float32" if squared.high <= _SINGLE_PRECISION_SQUARES else "float64"))
    return x.image("S16", to_integer(length + 0.5, "floor"), saturate)


@kernel("vxPhaseNode", _ARGUMENTS, _GRADIENT, tolerance=Tolerance(1, circular=True))
def phase(x: Data, y: Data) -> Data:
    require_same_size(x=x, y=y)
    angle = apply("arctan2", to_float(y.pixel, "float64"), to_float(x.pixel, "float64"))
    # A whole turn is added so that the value to round is positive.
    return x.image("U8", to_integer(angle * (128 / math.pi) + 256.5, "floor"), wrap)
