"""Statistics, edges and corners."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from ...host.corners import strongest_apart
from ...host.items import store, store_keypoints
from ...vision.catalogue import Tolerance, catalogue
from ...vision.datatypes import Border
from ...vision.graph import Node
from ..hosted import Call, in_turn
from .equivalents import Binder, equivalent
from .filters import bordered

_SQUARE = np.ones((3, 3), np.uint8)


def _partly_valid(node: Node) -> str | None:
    if not node.inputs[0].is_all_valid:
        return f"OpenCV has no valid regions, so {node.kernel.name} would count undefined pixels: set `border`"
    return None


def _conformant(kernel: str, **options: Any) -> Callable[[Binder], Binder]:
    return equivalent(kernel, catalogue()[kernel].tolerance, **options)


@equivalent("histogram", lacks=_partly_valid)
def histogram(_: Border, image: Any, output: Any, bins: int, offset: int, range: int) -> Call:
    def call() -> None:
        # The nudge keeps a level that starts a bin from being rounded into the one before.
        output[...] = cv2.calcHist([image], [0], None, [bins], [offset - 1e-4, offset + range - 1e-4]).ravel()

    return call


@_conformant("equalize_hist", lacks=_partly_valid)
def equalize_hist(_: Border, image: Any, output: Any) -> Call:
    return partial(cv2.equalizeHist, image, output)


@_conformant("mean_std_dev", lacks=_partly_valid)
def mean_std_dev(_: Border, image: Any, mean: Any, deviation: Any) -> Call:
    def call() -> None:
        mean[...], deviation[...] = (each.item() for each in cv2.meanStdDev(image))

    return call


@_conformant("min_max_loc", lacks=_partly_valid)
def min_max_loc(_: Border, image: Any, *outputs: Any, capacity: int) -> Call:
    mask = np.empty(image.shape, np.uint8)

    def call() -> None:
        found = cv2.minMaxLoc(image)
        for side in (0, 1):
            outputs[side][...] = found[side]
            cv2.inRange(image, (found[side],), (found[side],), mask)
            outputs[6 + side][...] = cv2.countNonZero(mask)
            places = np.array(found[2 + side]) if capacity == 1 else cv2.findNonZero(mask)
            store(outputs[2 + 2 * side], outputs[3 + 2 * side], *places.reshape(-1, 2).T)

    return call


@equivalent("integral_image")
def integral_image(_: Border, image: Any, output: Any) -> Call:
    """OpenCV's has a row and a column of zeros first."""
    padded = np.empty((image.shape[0] + 1, image.shape[1] + 1), np.int32)
    return lambda: np.copyto(output, cv2.integral(image, padded, cv2.CV_32S)[1:, 1:].view(np.uint32))


@_conformant("canny_edge_detector")
def canny(
    border: Border, image: Any, output: Any, lower: int, upper: int, gradient_size: int, norm: str, to: str
) -> Call:
    if border.fill is None:
        return partial(cv2.Canny, image, lower, upper, output, gradient_size, norm == "L2")
    # `Canny` can only replicate the border, but it also takes gradients. It scales the widest to fit 16 bits, as here.
    x, y = np.empty((2, *image.shape), np.int16)
    scale = 1 / 16 if gradient_size == 7 else 1

    def gradients(source: Any, *planes: Any) -> Call:
        sobel = partial(cv2.Sobel, source, cv2.CV_16S, ksize=gradient_size, scale=scale)
        return in_turn([partial(sobel, 1, 0, planes[0]), partial(sobel, 0, 1, planes[1])])

    trace = partial(cv2.Canny, x, y, lower * scale, upper * scale, output, norm == "L2")
    return in_turn([bordered(border, gradients, image, x, y, reach=gradient_size // 2), trace])


@_conformant("harris_corners", takes_node=True)
def harris_corners(
    node: Node,
    _: Border,
    image: Any,
    table: Any,
    length: Any,
    count: Any,
    gradient_size: int,
    block_size: int,
    **limits: Any,
) -> Call:
    """`goodFeaturesToTrack` has no absolute threshold, so the choice among OpenCV's peaks is specc's own."""
    scores, highest = np.empty(image.shape, np.float32), np.empty(image.shape, np.float32)
    margin = gradient_size // 2 + block_size // 2 + 1
    (valid,) = node.inputs[0].valid
    top, left = valid.top + margin, valid.left + margin
    bottom, right = max(valid.bottom - margin, 0), max(valid.right - margin, 0)

    def call() -> None:
        cv2.cornerHarris(image, block_size, gradient_size, limits["sensitivity"], scores)
        cv2.threshold(scores, limits["strength_thresh"], 0, cv2.THRESH_TOZERO, scores)
        np.multiply(scores, scores >= cv2.dilate(scores, _SQUARE, highest), scores)
        scores[:top] = scores[bottom:] = scores[:, :left] = scores[:, right:] = 0
        strongest_apart(scores, table, length, count, limits["min_distance"])

    return call


def _fast_tolerance(parameters: Any) -> Tolerance:
    """OpenCV drops both of two equal neighbours, where OpenVX keeps the second."""
    return replace(catalogue()["fast_corners"].tolerance(parameters), readings=("untied",))


@equivalent("fast_corners", _fast_tolerance, takes_node=True)
def fast_corners(
    node: Node,
    _: Border,
    image: Any,
    table: Any,
    length: Any,
    count: Any,
    strength_thresh: float,
    nonmax_suppression: bool,
    capacity: int,
) -> Call:
    detector = cv2.FastFeatureDetector.create(int(strength_thresh), nonmax_suppression)
    (valid,) = node.inputs[0].valid
    defined = image[:0] if valid.empty else image[valid.slices]

    def call() -> None:
        found = detector.detect(defined)
        count[...], kept = len(found), found[:capacity]
        x, y = np.reshape(cv2.KeyPoint.convert(kept), (-1, 2)).T
        store_keypoints(table, length, x + valid.left, y + valid.top, np.array([each.response for each in kept]))

    return call
