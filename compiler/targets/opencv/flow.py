"""Optical flow."""

from functools import partial
from typing import Any

import cv2

from ...host import flow
from ...vision.catalogue import catalogue
from ...vision.datatypes import Border
from ...vision.graph import Node
from ...vision.pyramids import SCALES, Pyramid
from ..hosted import Call
from .equivalents import equivalent


@equivalent("keypoint_grid")
def keypoint_grid(_: Border, image: Any, table: Any, length: Any, columns: int, rows: int) -> Call:
    flow.grid(table, length, image.shape[1], image.shape[0], columns, rows)
    return lambda: None


def _does_not_halve(node: Node) -> str | None:
    pyramid = node.inputs[0].type
    return None if isinstance(pyramid, Pyramid) and pyramid.scale == SCALES["half"] else "OpenCV's pyramids only halve"


@equivalent("optical_flow_pyr_lk", catalogue()["optical_flow_pyr_lk"].tolerance, _does_not_halve)
def optical_flow(_: Border, *arrays: Any, use_initial_estimate: bool, window_dimension: int, **stopping: Any) -> Call:
    """A level at a time, as OpenCV's Python functions take no pyramid that is built already."""
    iterations, epsilon = flow.limits(**stopping)
    options: dict[str, Any] = {
        "winSize": (window_dimension, window_dimension),
        "maxLevel": 0,
        "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, iterations, epsilon**0.5),
        "flags": cv2.OPTFLOW_USE_INITIAL_FLOW,
    }

    def refine(old: Any, new: Any, starts: Any, ends: Any, tracked: Any, is_last: bool) -> None:
        if len(starts):
            ends[...], status, _ = cv2.calcOpticalFlowPyrLK(old, new, starts, ends, **options)
            if is_last:
                tracked &= status.ravel() != 0

    pyramids, points, estimates, outputs = arrays[:-6], arrays[-6:-4], arrays[-4:-2], arrays[-2:]
    given = (*pyramids, *points, *(estimates if use_initial_estimate else points), *outputs)
    return partial(flow.descend, refine, given, len(pyramids) // 2, SCALES["half"])
