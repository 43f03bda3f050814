"""Convolutions, rank filters and lookup tables."""

from functools import partial
from typing import Any

import cv2
import numpy as np

from ...vision.catalogue import Tolerance
from ...vision.datatypes import Border
from ...vision.graph import Node
from ...vision.masks import mask_of, patterned
from ..hosted import Call
from .equivalents import equivalent
from .filters import bordered


@equivalent("convolve", Tolerance(1))
def convolve(border: Border, *planes: Any, matrix: Any, scale: int, to: str) -> Call:
    weights, depth = np.array(matrix, np.float32)[::-1, ::-1] / scale, cv2.CV_8U if to == "U8" else cv2.CV_16S

    def bind(image: Any, output: Any) -> Call:
        return partial(cv2.filter2D, image, depth, weights, output, borderType=cv2.BORDER_REPLICATE)

    return bordered(border, bind, *planes, reach=max(weights.shape) // 2)


def _cannot_rank(node: Node) -> str | None:
    mask = mask_of(**node.parameters)
    side = len(mask.entries) | 1
    if node.parameters["function"] == "median" and mask != (patterned("box", side, side), (side // 2, side // 2)):
        return "OpenCV takes the median only of a whole square around the pixel"
    return None


@equivalent("non_linear_filter", lacks=_cannot_rank)
def non_linear_filter(border: Border, *planes: Any, function: str, **shape: Any) -> Call:
    entries, origin = mask_of(**shape)
    element = np.array(entries, np.uint8)

    def bind(image: Any, output: Any) -> Call:
        if function == "median":
            return partial(cv2.medianBlur, image, len(element), output)
        extreme = cv2.erode if function == "min" else cv2.dilate
        return partial(extreme, image, element, output, origin, borderType=cv2.BORDER_REPLICATE)

    return bordered(border, bind, *planes, reach=int(max(*origin, *np.subtract(element.shape[::-1], origin) - 1)))


def _unless_bytes(node: Node) -> str | None:
    return None if node.inputs[0].type.format == "U8" else "OpenCV has no table with an offset for S16"


@equivalent("table_lookup", lacks=_unless_bytes)
def table_lookup(_: Border, image: Any, output: Any, table: Any) -> Call:
    return partial(cv2.LUT, image, np.pad(np.array(table, np.uint8), (0, 256 - len(table)), "edge"), output)
