"""Colour formats, in several calls: OpenCV's own conversions clip luma, and take their chroma from one pixel."""

from functools import partial
from typing import Any

import cv2
import numpy as np

from ...vision.catalogue import Tolerance
from ...vision.datatypes import Border
from ...vision.encodings import Encoding
from ...vision.graph import Node
from ...vision.kernels.colour import PLACES
from ..hosted import Call, in_turn
from .equivalents import equivalent

_RGB = ("RGB", "RGBX")


def _unless_packed(node: Node) -> str | None:
    packed = {value.type.format for value in (*node.inputs, *node.outputs)} & {"UYVY", "YUYV"}
    return f"OpenCV has no such {node.kernel.name} for {min(packed)}" if packed else None


def _extracting(format: str, planes: list[Any], channel: str, output: Any) -> Call:
    plane, places = next(each for each in zip(planes, PLACES[format], strict=True) if channel in each[1])
    if len(places) == 1:
        return partial(np.copyto, output, plane)
    # It takes half as long as `extractChannel`, though it writes every channel.
    return partial(cv2.split, plane, [output if name == channel else np.empty_like(output) for name in places])


def _resizing(source: Any, target: Any) -> Call:
    how = cv2.INTER_AREA if source.size > target.size else cv2.INTER_NEAREST
    return partial(cv2.resize, source, target.shape[1::-1], target, interpolation=how)


@equivalent("channel_extract", lacks=_unless_packed, takes_node=True)
def channel_extract(node: Node, _: Border, *planes: Any, channel: str) -> Call:
    return _extracting(node.inputs[0].type.format, list(planes[:-1]), channel, planes[-1])


@equivalent("channel_combine", lacks=_unless_packed)
def channel_combine(_: Border, *planes: Any, to: str) -> Call:
    count = len(planes) - len(PLACES[to])
    named = dict(zip("RGBA" if to in _RGB else "YUV", planes[:count], strict=False))
    outputs = zip(PLACES[to], planes[count:], strict=True)
    return in_turn([partial(cv2.merge, [named[name] for name in places], output) for places, output in outputs])


def _from_rgb(image: Any, outputs: list[Any], to: str, encoding: Encoding) -> list[Call]:
    """By weighted sums of planes, which is several times faster than `transform`."""
    luma, size = outputs[0], outputs[1].shape[:2]
    red, green, blue, *_ = planes = [np.empty_like(luma) for _ in range(image.shape[2])]
    (of_red, of_green, of_blue), (gain, *gains) = encoding.shares, encoding.gains
    calls: list[Call] = [
        partial(cv2.split, image, planes),
        partial(cv2.addWeighted, red, of_red / (1 - of_green), blue, of_blue / (1 - of_green), 0, luma),
        partial(cv2.addWeighted, luma, 1 - of_green, green, of_green, 0, luma),
    ]
    means, middle = [luma, blue, red], 128.0
    if size != luma.shape:
        # OpenCV rounds the chroma, which OpenVX truncates after adding an eighth.
        wholes, means, middle = means, [np.empty(size, np.uint8) for _ in means], 127.625
        calls += map(_resizing, wholes, means)
    chroma = outputs[1:] if to != "NV12" else [np.empty(size, np.uint8) for _ in "UV"]
    for colour, weight, output in zip(means[1:], gains, chroma, strict=True):
        calls.append(partial(cv2.addWeighted, colour, weight, means[0], -weight, middle, output))
    if encoding.black:
        calls.append(partial(cv2.convertScaleAbs, luma, luma, gain, encoding.black))
    return [*calls, partial(cv2.merge, chroma, outputs[1])] if to == "NV12" else calls


def _from_yuv(format: str, planes: list[Any], outputs: list[Any], to: str, encoding: Encoding) -> list[Call]:
    calls, channels = [], {"Y": planes[0]}
    for name in "UV":
        channels[name] = np.empty(planes[1].shape[:2], np.uint8)
        calls.append(_extracting(format, planes, name, channels[name]))
        if to in (*_RGB, "YUV4"):
            small, channels[name] = channels[name], np.empty_like(planes[0])
            calls.append(_resizing(small, channels[name]))
    if to not in _RGB:
        return [*calls, channel_combine(Border(), *channels.values(), *outputs, to=to)]
    rows = [[*weights, -np.dot(weights, (encoding.black, 128, 128))] for weights in encoding.to_rgb.values()]
    merged = np.empty((*planes[0].shape, 3), np.uint8)
    calls.append(partial(cv2.merge, list(channels.values()), merged))
    rgb = outputs[0] if to == "RGB" else np.empty_like(merged)
    calls.append(partial(cv2.transform, merged, np.array(rows, np.float32), rgb))
    return calls if to == "RGB" else [*calls, partial(cv2.cvtColor, rgb, cv2.COLOR_RGB2RGBA, outputs[0])]


@equivalent("color_convert", Tolerance(1), _unless_packed, takes_node=True)
def color_convert(node: Node, _: Border, *planes: Any, to: str, space: str, range: str) -> Call:
    format, encoding = node.inputs[0].type.format, Encoding(space, range)
    inputs, outputs = list(planes[: len(PLACES[format])]), list(planes[len(PLACES[format]) :])
    if format not in _RGB:
        return in_turn(_from_yuv(format, inputs, outputs, to, encoding))
    if to in _RGB:
        return partial(cv2.cvtColor, *inputs, cv2.COLOR_RGB2RGBA if to == "RGBX" else cv2.COLOR_RGBA2RGB, *outputs)
    return in_turn(_from_rgb(inputs[0], outputs, to, encoding))
