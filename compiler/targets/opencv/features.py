"""Statistics, edges and corners."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from ...host.corners import strongest_apart
from ...host.items import store, store_keypoints
from ...vision.catalogue import Tolerance, catalogue
from ...vision.datatypes import Border, Region
from ...vision.graph import Node
from ...vision.sequential import OnHost
from ..hosted import Call
from .equivalents import Binder, equivalent

_SQUARE = np.ones((3, 3), np.uint8)


def _partly_valid(node: Node) -> str | None:
    (image,) = node.inputs
    if image.valid[0] != Region(0, 0, *image.type.layouts[0].extents[::-1]):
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
def canny(_: Border, image: Any, output: Any, lower: int, upper: int, gradient_size: int, norm: str, to: str) -> Call:
    return partial(cv2.Canny, image, lower, upper, output, gradient_size, norm == "L2")


@_conformant("harris_corners")
def harris_corners(
    _: Border, image: Any, table: Any, length: Any, count: Any, gradient_size: int, block_size: int, **limits: Any
) -> Call:
    """`goodFeaturesToTrack` has no absolute threshold, so the choice among OpenCV's peaks is specc's own."""
    scores, highest = np.empty(image.shape, np.float32), np.empty(image.shape, np.float32)
    margin = gradient_size // 2 + block_size // 2 + 1

    def call() -> None:
        cv2.cornerHarris(image, block_size, gradient_size, limits["sensitivity"], scores)
        cv2.threshold(scores, limits["strength_thresh"], 0, cv2.THRESH_TOZERO, scores)
        np.multiply(scores, scores >= cv2.dilate(scores, _SQUARE, highest), scores)
        scores[:margin] = scores[-margin:] = scores[:, :margin] = scores[:, -margin:] = 0
        strongest_apart(scores, table, length, count, limits["min_distance"])

    return call


def _fast_tolerance(parameters: Any) -> Tolerance:
    """OpenCV drops both of two equal neighbours, where OpenVX keeps the second."""
    if not parameters["nonmax_suppression"]:
        return catalogue()["fast_corners"].tolerance(parameters)
    return Tolerance(judges=(OnHost("matching.corners"), OnHost("matching.corner_count")))


@equivalent("fast_corners", _fast_tolerance)
def fast_corners(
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

    def call() -> None:
        found = detector.detect(image)
        count[...], kept = len(found), found[:capacity]
        x, y = np.reshape(cv2.KeyPoint.convert(kept), (-1, 2)).T
        store_keypoints(table, length, x, y, np.array([each.response for each in kept]))

    return call
