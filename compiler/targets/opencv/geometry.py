"""Scaling, warps and pyramids."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from ...host.tables import remap_table
from ...vision.catalogue import Tolerance, catalogue
from ...vision.datatypes import Border
from ...vision.graph import Node
from ...vision.kernels.multiscale import Reading
from ..hosted import Call, in_turn
from .equivalents import equivalent, equivalents

_INTERPOLATIONS = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}
# pyrDown keeps the first of each pair of pixels, and both it and pyrUp round.
_PYRAMID = Tolerance(readings=(Reading(("first", "first"), rounds=True),))


def _outside(border: Border) -> dict[str, Any]:
    if border.fill is None:
        return {"borderMode": cv2.BORDER_REPLICATE}
    return {"borderMode": cv2.BORDER_CONSTANT, "borderValue": border.fill}


def _cannot_scale(node: Node) -> str | None:
    source, target = (values[0].type.layouts[0].extents for values in (node.inputs, node.outputs))
    grows = [after > before for before, after in zip(source, target, strict=True)]
    if node.parameters["interpolation"] == "area" and any(grows):
        return "OpenCV enlarges by area in a way of its own"
    return None


@equivalent("scale_image", catalogue()["scale_image"].tolerance, _cannot_scale)
def scale_image(border: Border, image: Any, output: Any, interpolation: str, **_: Any) -> Call:
    size, (down, across) = output.shape[::-1], np.divide(image.shape, output.shape)
    if interpolation == "bilinear" and border.fill is not None and min(down, across) < 1:
        # Only an enlargement reaches the border, and `resize` can only replicate it.
        matrix = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return partial(cv2.warpAffine, image, matrix, size, output, flags, **_outside(border))
    how = cv2.INTER_NEAREST_EXACT if interpolation == "nearest" else _INTERPOLATIONS[interpolation]
    return partial(cv2.resize, image, size, output, interpolation=how)


def _warp(
    function: Callable[..., Any], border: Border, image: Any, output: Any, matrix: Any, interpolation: str, **_: Any
) -> Call:
    flags = _INTERPOLATIONS[interpolation] | cv2.WARP_INVERSE_MAP
    return partial(function, image, np.array(matrix).T.copy(), output.shape[::-1], output, flags, **_outside(border))


equivalent("warp_affine", catalogue()["warp_affine"].tolerance)(partial(_warp, cv2.warpAffine))
equivalent("warp_perspective", catalogue()["warp_perspective"].tolerance)(partial(_warp, cv2.warpPerspective))


@equivalent("remap", catalogue()["remap"].tolerance)
def remap(border: Border, image: Any, output: Any, points: Any, distortion: Any, interpolation: str, **_: Any) -> Call:
    table = remap_table(image.shape, output.shape, points, distortion)
    x, y = (table[..., axis].copy() for axis in (0, 1))
    return partial(cv2.remap, image, x, y, _INTERPOLATIONS[interpolation], output, **_outside(border))


def _halving(border: Border, image: Any, output: Any) -> Call:
    if border.fill is None:
        return partial(cv2.pyrDown, image, output, borderType=cv2.BORDER_REPLICATE)
    padded, halved = np.empty(np.add(image.shape, 4), np.uint8), np.empty(np.add(output.shape, 2), np.uint8)
    pad = partial(cv2.copyMakeBorder, image, 2, 2, 2, 2, cv2.BORDER_CONSTANT, padded, border.fill)
    return in_turn([pad, partial(cv2.pyrDown, padded, halved), partial(np.copyto, output, halved[1:-1, 1:-1])])


def _doubling(image: Any, shape: Sequence[int]) -> tuple[list[Call], Any]:
    """pyrUp can only reflect the border, so the image is given one first."""
    padded = np.empty(np.add(image.shape, 2), image.dtype)
    doubled = np.empty(np.multiply(padded.shape, 2), image.dtype)
    pad = partial(cv2.copyMakeBorder, image, 1, 1, 1, 1, cv2.BORDER_REPLICATE, padded)
    return [pad, partial(cv2.pyrUp, padded, doubled)], doubled[2 : 2 + shape[0], 2 : 2 + shape[1]]


@equivalent("half_scale_gaussian", _PYRAMID)
def half_scale_gaussian(border: Border, image: Any, output: Any, kernel_size: int) -> Call:
    if kernel_size == 5:
        return _halving(border, image, output)
    if kernel_size == 1:
        return partial(np.copyto, output, image[::2, ::2])
    blurred = np.empty_like(image)
    blur = equivalents()["gaussian3x3"].bind(border, image, blurred)
    if any(extent % 2 for extent in image.shape):
        return in_turn([blur, partial(np.copyto, output, blurred[::2, ::2])])
    return in_turn([blur, partial(cv2.resize, blurred, output.shape[::-1], output, interpolation=cv2.INTER_NEAREST)])


def _unless_halving(node: Node) -> str | None:
    return None if node.parameters["scale"] == "half" else "OpenCV's pyramids can only halve"


@equivalent("gaussian_pyramid", _PYRAMID, _unless_halving)
def gaussian_pyramid(border: Border, image: Any, *outputs: Any, **_: Any) -> Call:
    return in_turn([partial(np.copyto, outputs[0], image), *(_halving(border, *pair) for pair in pairwise(outputs))])


@equivalent("laplacian_pyramid", _PYRAMID)
def laplacian_pyramid(_: Border, image: Any, *outputs: Any, levels: int) -> Call:
    *details, lowest = outputs
    blurred = [image, *(np.empty(each.shape, image.dtype) for each in details[1:]), lowest]
    calls: list[Call] = []
    for (fine, coarse), detail in zip(pairwise(blurred), details, strict=True):
        double, doubled = _doubling(coarse, fine.shape)
        subtract = partial(cv2.subtract, fine, doubled, detail, dtype=cv2.CV_16S)
        calls += [_halving(Border(), fine, coarse), *double, subtract]
    return in_turn(calls)


@equivalent("laplacian_reconstruct", _PYRAMID)
def laplacian_reconstruct(_: Border, *planes: Any) -> Call:
    *details, image, output = planes
    depth = cv2.CV_8U if image.dtype == np.uint8 else cv2.CV_16S
    calls: list[Call] = []
    for detail in reversed(details):
        double, doubled = _doubling(image, detail.shape)
        image = output if detail is details[0] else np.empty(detail.shape, image.dtype)
        calls += [*double, partial(cv2.add, doubled, detail, image, dtype=depth)]
    return in_turn(calls)
