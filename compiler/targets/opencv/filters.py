"""The 3×3 filters and the gradient."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from ...vision.catalogue import Tolerance
from ...vision.datatypes import Border
from ..hosted import Call, in_turn
from .equivalents import equivalent
from .pointwise import saturating

_SQUARE = np.ones((3, 3), np.uint8)
# OpenCV rounds to the nearest, where OpenVX truncates.
_ROUNDS = Tolerance(1)


def bordered(border: Border, bind: Callable[..., Call], image: Any, *outputs: Any, reach: int = 1) -> Call:
    """`bind` replicates the border. Few of OpenCV's filters take a constant, so the image is given one first."""
    if border.fill is None:
        return bind(image, *outputs)
    height, width, *channels = image.shape
    shape = height + 2 * reach, width + 2 * reach, *channels
    padded, *results = (np.empty(shape, each.dtype) for each in (image, *outputs))
    pad = partial(cv2.copyMakeBorder, image, *[reach] * 4, cv2.BORDER_CONSTANT, padded, (border.fill,) * 4)
    inside = (slice(reach, reach + height), slice(reach, reach + width))
    crops = [partial(np.copyto, output, result[inside]) for output, result in zip(outputs, results, strict=True)]
    return in_turn([pad, bind(padded, *results), *crops])


def _filter(kernel: str, function: Callable[..., Any], *arguments: Any, rounds: bool = False, **options: Any) -> None:
    def bind(image: Any, output: Any) -> Call:
        return partial(function, image, *arguments, dst=output, **options)

    equivalent(kernel, _ROUNDS if rounds else Tolerance())(lambda border, *planes: bordered(border, bind, *planes))


_filter("box3x3", cv2.blur, (3, 3), rounds=True, borderType=cv2.BORDER_REPLICATE)
_filter("gaussian3x3", cv2.GaussianBlur, (3, 3), 0, rounds=True, borderType=cv2.BORDER_REPLICATE)
_filter("median3x3", cv2.medianBlur, 3)
_filter("erode3x3", cv2.erode, _SQUARE, borderType=cv2.BORDER_REPLICATE)
_filter("dilate3x3", cv2.dilate, _SQUARE, borderType=cv2.BORDER_REPLICATE)


@equivalent("sobel3x3")
def sobel3x3(border: Border, *planes: Any) -> Call:
    return bordered(
        border, lambda image, x, y: partial(cv2.spatialGradient, image, x, y, 3, cv2.BORDER_REPLICATE), *planes
    )


def _as_floats(x: Any, y: Any) -> tuple[list[Call], Any, Any]:
    """OpenCV's polar functions take only floats."""
    across, down = np.empty(x.shape, np.float32), np.empty(y.shape, np.float32)
    return [partial(np.copyto, across, x), partial(np.copyto, down, y)], across, down


@equivalent("magnitude", Tolerance(1))
def magnitude(_: Border, x: Any, y: Any, output: Any) -> Call:
    widen, across, down = _as_floats(x, y)
    length = np.empty_like(across)
    return in_turn([*widen, partial(cv2.magnitude, across, down, length), saturating(length, output)])


@equivalent("phase", Tolerance(1, circular=True))
def phase(_: Border, x: Any, y: Any, output: Any) -> Call:
    widen, across, down = _as_floats(x, y)
    degrees = np.empty_like(across)
    # An angle that rounds to a whole turn saturates to 255, which is next to 0.
    narrow = partial(cv2.convertScaleAbs, degrees, output, 256 / 360)
    return in_turn([*widen, partial(cv2.phase, across, down, degrees, True), narrow])
