"""The pointwise kernels. OpenCV always saturates, so wrapping goes through a wider image."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from ...vision.catalogue import Tolerance, catalogue
from ...vision.datatypes import Border
from ...vision.graph import Node
from ..hosted import Call, in_turn
from .equivalents import equivalent

_DEPTHS = {"uint8": cv2.CV_8U, "int16": cv2.CV_16S, "int32": cv2.CV_32S}


def _plain(kernel: str, function: Callable[..., Any]) -> None:
    equivalent(kernel)(lambda _, *planes: partial(function, *planes))


def saturating(image: Any, output: Any) -> Call:
    # A plain 0 is the faster, but OpenCV makes four numbers of it and would add a lone pixel to those.
    zero = 0.0 if image.size > 1 else np.zeros((1, 1))
    return partial(cv2.add, image, zero, output, None, _DEPTHS[output.dtype.name])


def _narrowed(policy: str, output: Any, bind: Callable[[Any], Call]) -> Call:
    if policy == "saturate":
        return bind(output)
    wide = np.empty(output.shape, np.int32)
    return in_turn([bind(wide), partial(np.copyto, output, wide, "unsafe")])


def _arithmetic(
    function: Callable[..., Any], _: Border, a: Any, b: Any, output: Any, policy: str, to: str, **options: Any
) -> Call:
    return _narrowed(policy, output, lambda dst: partial(function, a, b, dst, dtype=_DEPTHS[dst.dtype.name], **options))


_plain("and_", cv2.bitwise_and)
_plain("or_", cv2.bitwise_or)
_plain("xor", cv2.bitwise_xor)
_plain("not_", cv2.bitwise_not)
_plain("min", cv2.min)
_plain("max", cv2.max)
equivalent("add")(partial(_arithmetic, cv2.add))
equivalent("subtract")(partial(_arithmetic, cv2.subtract))


@equivalent("abs_diff")
def abs_diff(_: Border, a: Any, b: Any, output: Any, to: str | None) -> Call:
    if a.dtype == b.dtype == output.dtype:
        return partial(cv2.absdiff, a, b, output)
    if a.dtype == b.dtype:
        small = np.empty_like(a)
        return in_turn([partial(cv2.absdiff, a, b, small), partial(np.copyto, output, small)])
    narrow, wide = (a, b) if a.dtype == np.uint8 else (b, a)
    return in_turn([partial(np.copyto, output, narrow), partial(cv2.absdiff, output, wide, output)])


def _cannot_wrap(node: Node) -> str | None:
    largest = math.prod(255 if each.type.format == "U8" else 2**15 for each in node.inputs) * node.parameters["scale"]
    if node.parameters["policy"] == "wrap" and largest > 2**24:
        return "OpenCV multiplies in single precision, which loses the low bits that wrapping keeps"
    return None


@equivalent("multiply", catalogue()["multiply"].tolerance, _cannot_wrap)
def multiply(border: Border, *planes: Any, rounding: str, **parameters: Any) -> Call:
    return _arithmetic(cv2.multiply, border, *planes, **parameters)


@equivalent("weighted_average", Tolerance(1))
def weighted_average(_: Border, a: Any, b: Any, output: Any, alpha: float) -> Call:
    return partial(cv2.addWeighted, a, alpha, b, 1 - alpha, 0, output)


@equivalent("convert_depth")
def convert_depth(_: Border, image: Any, output: Any, to: str, policy: str, shift: int) -> Call:
    if not shift and (to == "S16" or policy == "wrap"):
        return partial(np.copyto, output, image, "unsafe")
    if not shift:
        return saturating(image, output)
    if to == "S16":
        # Python has no `convertTo`, and OpenCV's other ways to scale go through floats.
        return partial(np.multiply, image, np.int16(2**shift), output)
    # Taking off just under a half turns OpenCV's rounding into the shift's.
    scale, bias = 2.0**-shift, 2.0 ** -(shift + 1) - 0.5
    return _narrowed(
        policy, output, lambda dst: partial(cv2.addWeighted, image, scale, image, 0, bias, dst, _DEPTHS[dst.dtype.name])
    )


@equivalent("threshold")
def threshold(_: Border, image: Any, output: Any, true_value: int, false_value: int, to: str, **levels: Any) -> Call:
    value = levels["value"]
    if value is not None and image.dtype == np.uint8 and not false_value:
        return partial(cv2.threshold, image, value, true_value, cv2.THRESH_BINARY, output)
    lower, upper = (levels["lower"], levels["upper"]) if value is None else (value + 1, 2**16)
    mask: Call = partial(cv2.inRange, image, (lower,), (upper,), output)
    # Either of these is faster. `compare` would take a tiny image for a number.
    if value is not None and image.size > 4:
        mask = partial(cv2.compare, image, float(value), cv2.CMP_GT, output)
    elif value is None and image.dtype == np.uint8 and lower:
        clear = partial(cv2.threshold, image, upper, 0, cv2.THRESH_TOZERO_INV, output)
        mask = in_turn([clear, partial(cv2.threshold, output, lower - 1, 255, cv2.THRESH_BINARY, output)])
    if (true_value, false_value) == (255, 0):
        return mask
    return in_turn([mask, partial(cv2.LUT, output, np.array([false_value] * 255 + [true_value], np.uint8), output)])
