"""The 3×3 filters. Each works on rows first, so that an engine can share a row between the pixels above and below."""

from collections.abc import Callable

from ..catalogue import Tolerance, kernel, vx_input, vx_output
from ..planes import Data
from ..terms import Term, maximum, minimum

_ARGUMENTS = (vx_input(), vx_output())
_INPUTS = {"image": ("U8",)}
BYTES_OR_BITS = {"image": ("U8", "U1")}


def rows(image: Data) -> list[list[Term]]:
    """The 3×3 window, from the top left."""
    return [[image[down, across] for across in (-1, 0, 1)] for down in (-1, 0, 1)]


def smoothed(before: Term, middle: Term, after: Term) -> Term:
    return before + after + 2 * middle


def _separable(image: Data, combine: Callable[..., Term]) -> Term:
    return combine(*(combine(*row) for row in rows(image)))


def _middle(a: Term, b: Term, c: Term) -> Term:
    return maximum(minimum(a, b), minimum(maximum(a, b), c))


@kernel("vxBox3x3Node", _ARGUMENTS, _INPUTS, tolerance=Tolerance(1))
def box3x3(image: Data) -> Data:
    return image.image("U8", _separable(image, lambda a, b, c: a + b + c) // 9)


@kernel("vxGaussian3x3Node", _ARGUMENTS, _INPUTS)
def gaussian3x3(image: Data) -> Data:
    return image.image("U8", _separable(image, smoothed) >> 4)


@kernel("vxErode3x3Node", _ARGUMENTS, BYTES_OR_BITS)
def erode3x3(image: Data) -> Data:
    return image.image(image.format, _separable(image, minimum))


@kernel("vxDilate3x3Node", _ARGUMENTS, BYTES_OR_BITS)
def dilate3x3(image: Data) -> Data:
    return image.image(image.format, _separable(image, maximum))


@kernel("vxMedian3x3Node", _ARGUMENTS, BYTES_OR_BITS)
def median3x3(image: Data) -> Data:
    """With each row sorted, it is the middle of the greatest least, the middle middle and the least greatest."""
    least, middle, greatest = ([pick(*row) for row in rows(image)] for pick in (minimum, _middle, maximum))
    return image.image(image.format, _middle(maximum(*least), _middle(*middle), minimum(*greatest)))
