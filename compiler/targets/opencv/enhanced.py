"""The enhanced vision kernels that OpenCV has, and tensors as its matrices."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import cv2
import numpy as np

from ...host.items import store
from ...vision.catalogue import Tolerance, catalogue
from ...vision.datatypes import Border
from ...vision.graph import Node
from ..hosted import Call, in_turn
from .equivalents import equivalent
from .filters import bordered
from .windows import table_lookup

_DEPTHS = {"uint8": cv2.CV_8U, "int8": cv2.CV_8S, "int16": cv2.CV_16S}


def _one(tensor: Any) -> int:
    return 256 if tensor.dtype == np.int16 else 1


def _rows(tensor: Any) -> Any:
    return tensor.reshape(-1, tensor.shape[-1])


def _narrowing(numbers: Any, output: Any, scale: float = 1) -> Call:
    return partial(cv2.addWeighted, numbers, scale, numbers, 0, 0, output, _DEPTHS[output.dtype.name])


@equivalent("copy")
def copy(_: Border, *planes: Any) -> Call:
    half = len(planes) // 2
    return in_turn([partial(np.copyto, *pair) for pair in zip(planes[half:], planes[:half], strict=True)])


def _not_plain(node: Node) -> str | None:
    if node.parameters["policy"] == "wrap":
        return "OpenCV always saturates"
    if len({each.type for each in node.inputs}) > 1:
        return "OpenCV's arithmetic does not repeat a tensor along an axis"
    return None


def _elementwise(function: Callable[..., Any], _: Border, *tensors: Any, policy: str) -> Call:
    return partial(function, *map(_rows, tensors))


equivalent("tensor_add", lacks=_not_plain)(partial(_elementwise, cv2.add))
equivalent("tensor_subtract", lacks=_not_plain)(partial(_elementwise, cv2.subtract))


@equivalent("tensor_multiply", Tolerance(1), _not_plain)
def tensor_multiply(_: Border, *tensors: Any, scale: float, **__: str) -> Call:
    return partial(cv2.multiply, *map(_rows, tensors), scale / _one(tensors[0]))


@equivalent("tensor_convert_depth", Tolerance(1), _not_plain)
def tensor_convert_depth(_: Border, tensor: Any, output: Any, norm: float, offset: float, **__: str) -> Call:
    source, unit = _rows(tensor), _one(output) / norm
    weights = unit / _one(tensor), source, 0, -offset * unit
    return partial(cv2.addWeighted, source, *weights, _rows(output), _DEPTHS[output.dtype.name])


def _not_bytes(node: Node) -> str | None:
    return None if node.inputs[0].type.layouts[0].dtype == "uint8" else f"OpenCV's {node.kernel.name} takes only bytes"


@equivalent("tensor_table_lookup", lacks=_not_bytes)
def tensor_table_lookup(border: Border, tensor: Any, output: Any, table: tuple[int, ...]) -> Call:
    return table_lookup(border, _rows(tensor), _rows(output), table)


def _not_a_matrix(node: Node) -> str | None:
    is_plain = len(node.inputs[0].type.layouts[0].shape) == 2 and set(node.parameters.values()) == {0, 1}
    return None if is_plain else "OpenCV's transpose swaps the two dimensions of a matrix"


@equivalent("tensor_transpose", lacks=_not_a_matrix)
def tensor_transpose(_: Border, tensor: Any, output: Any, **__: int) -> Call:
    return partial(cv2.transpose, tensor, output)


@equivalent("tensor_matrix_multiply", Tolerance(1, dtype="int16"))
def tensor_matrix_multiply(_: Border, *tensors: Any, **transposed: bool) -> Call:
    """`gemm` takes only floats, and singles would not hold the sums."""
    *operands, output = tensors
    a, b, *added = wide = [np.empty(each.shape) for each in operands]
    flags = (cv2.GEMM_1_T, cv2.GEMM_2_T, cv2.GEMM_3_T)[: len(operands)]
    chosen = sum(flag for name, flag in zip("abc", flags, strict=False) if transposed[f"transpose_{name}"])
    total, limits = np.empty(output.shape), np.iinfo(output.dtype)
    product = partial(cv2.gemm, a, b, 1 / _one(output), added[0] if added else None, len(added), total, chosen)
    widen = [partial(np.copyto, *pair) for pair in zip(wide, operands, strict=True)]
    clip = partial(np.clip, total, limits.min, limits.max, total)
    return in_turn([*widen, product, clip, partial(np.copyto, output, total, "unsafe")])


def _cannot_smooth(node: Node) -> str | None:
    return (
        "OpenCV filters one channel or three" if node.inputs[0].type.layouts[0].shape[2:] == (2,) else _not_bytes(node)
    )


@equivalent("bilateral_filter", Tolerance(1), _cannot_smooth)
def bilateral_filter(
    border: Border, tensor: Any, output: Any, diameter: int, sigma_space: float, sigma_values: float
) -> Call:
    def bind(source: Any, target: Any) -> Call:
        return partial(cv2.bilateralFilter, source, diameter, sigma_values, sigma_space, target, cv2.BORDER_REPLICATE)

    if tensor.shape[2:] == (1,):
        tensor, output = tensor[..., 0], output[..., 0]
    return bordered(border, bind, tensor, output, reach=diameter // 2)


_MEASURES = {"l2": cv2.TM_SQDIFF, "ccorr": cv2.TM_CCORR, "ccorr_norm": cv2.TM_CCORR_NORMED}


def _lacks_measure(node: Node) -> str | None:
    return None if (method := node.parameters["method"]) in _MEASURES else f"OpenCV does not match by OpenVX's {method}"


@equivalent("match_template", Tolerance(1), _lacks_measure)
def match_template(_: Border, image: Any, template: Any, output: Any, method: str) -> Call:
    scores = np.empty(output.shape, np.float32)
    measure, scale = _MEASURES[method], 2.0**15 if method == "ccorr_norm" else 1 / template.size
    return in_turn([partial(cv2.matchTemplate, image, template, measure, scores), _narrowing(scores, output, scale)])


def _limits_angles(node: Node) -> str | None:
    (source,), parameters = node.inputs, node.parameters
    if any(parameters[name] != node.kernel.parameters[name].default for name in ("theta_min", "theta_max")):
        return "OpenCV's HoughLinesP tries every angle"
    return None if source.is_all_valid else "OpenCV's HoughLinesP would count the undefined border"


@equivalent("hough_lines_p", catalogue()["hough_lines_p"].tolerance, _limits_angles)
def hough_lines_p(_: Border, image: Any, table: Any, length: Any, total: Any, **parameters: Any) -> Call:
    rho, theta, threshold, *limits = itemgetter("rho", "theta", "threshold", "line_length", "line_gap")(parameters)

    def call() -> None:
        found = cv2.HoughLinesP(image, rho, theta, threshold, None, *limits)
        lines = np.empty((0, 4)) if found is None else found.reshape(-1, 4)
        store(table, length, *lines.T)
        total[...] = len(lines)

    return call
