"""The data objects other than images. Each has a handle, and is read and written as a NumPy value."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...vision.masks import PATTERNS, Mask
from . import abi
from .context import Scope
from .images import Array
from .library import Handle

# The two OpenVX types that NumPy has no name for.
_STORAGE = {"size": "uintp", "bool": "int32"}
# What an array can hold: its OpenVX type, and its fields.
ITEMS: dict[str, tuple[int, np.dtype[Any]]] = {
    "keypoints": (
        abi.TYPE_KEYPOINT,
        np.dtype({
            "names": ["x", "y", "strength", "scale", "orientation", "tracking_status", "error"],
            "formats": ["i4", "i4", "f4", "f4", "f4", "i4", "f4"],
        }),
    ),
    "coordinates": (abi.TYPE_COORDINATES, np.dtype([("x", "u4"), ("y", "u4")])),
    "lines": (abi.TYPE_LINE, np.dtype([(name, "f4") for name in ("start_x", "start_y", "end_x", "end_y")])),
}  # fmt: skip


def _address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


def _sizes(values: Sequence[int]) -> "ctypes.Array[c_size_t]":
    return (c_size_t * len(values))(*values)


class Block:
    """An object of a fixed size, which one function copies whole, either way."""

    def __init__(
        self, scope: Scope, handle: Handle, shape: Sequence[int], dtype: str, copier: str, *window: object
    ) -> None:
        self.handle = handle
        self._library = scope.library
        self._shape, self._dtype = shape, dtype
        self._copier, self._window = copier, window

    def read(self) -> Any:
        values = np.zeros(self._shape, self._dtype)
        self._copy(values, abi.READ_ONLY)
        return values[()]

    def write(self, value: ArrayLike) -> None:
        self._copy(np.array(np.broadcast_to(value, self._shape), self._dtype, order="C"), abi.WRITE_ONLY)

    def holding(self, value: ArrayLike) -> "Block":
        self.write(value)
        return self

    def _copy(self, values: Array, usage: int) -> None:
        self._library.call(self._copier, self.handle, *self._window, _address(values), usage, abi.HOST_MEMORY)


def scalar(scope: Scope, dtype: str, value: float = 0) -> Block:
    stored = np.array(value, _STORAGE.get(dtype, dtype))
    handle = scope.create("Scalar", "vxCreateScalar", scope.context, abi.DATA_TYPES[dtype], _address(stored))
    return Block(scope, handle, (), stored.dtype.name, "vxCopyScalar")


def matrix(scope: Scope, dtype: str, values: ArrayLike) -> Block:
    rows, columns = shape = np.shape(values)
    sizes = c_size_t(columns), c_size_t(rows)
    handle = scope.create("Matrix", "vxCreateMatrix", scope.context, abi.DATA_TYPES[dtype], *sizes)
    return Block(scope, handle, shape, dtype, "vxCopyMatrix").holding(values)


def mask(scope: Scope, mask: Mask, pattern: str | None) -> Handle:
    """OpenVX moves the origin only of a pattern, so one that is listed takes the place of a box's entries."""
    if mask.is_centred and not pattern:
        return matrix(scope, "uint8", mask.entries).handle
    shape, code = np.shape(mask.entries), abi.PATTERN_BOX + list(PATTERNS).index(pattern or "box")
    sizes = map(c_size_t, (*shape[::-1], *mask.origin))
    handle = scope.create("Matrix", "vxCreateMatrixFromPatternAndOrigin", scope.context, code, *sizes)
    return handle if pattern else Block(scope, handle, shape, "uint8", "vxCopyMatrix").holding(mask.entries).handle


def convolution(scope: Scope, values: ArrayLike, scale: int) -> Block:
    rows, columns = shape = np.shape(values)
    handle = scope.create("Convolution", "vxCreateConvolution", scope.context, c_size_t(columns), c_size_t(rows))
    scope.library.set("vxSetConvolutionAttribute", handle, abi.CONVOLUTION_SCALE, ctypes.c_uint32(scale))
    return Block(scope, handle, shape, "int16", "vxCopyConvolutionCoefficients").holding(values)


def table(scope: Scope, dtype: str, values: ArrayLike) -> Block:
    count = np.size(values)
    handle = scope.create("LUT", "vxCreateLUT", scope.context, abi.DATA_TYPES[dtype], c_size_t(count))
    return Block(scope, handle, (count,), dtype, "vxCopyLUT").holding(values)


def distribution(scope: Scope, bins: int, offset: int, extent: int) -> Block:
    handle = scope.create("Distribution", "vxCreateDistribution", scope.context, c_size_t(bins), offset, extent)
    return Block(scope, handle, (bins,), "uint32", "vxCopyDistribution")


def remap(scope: Scope, height: int, width: int, points: ArrayLike) -> Handle:
    """`points` holds, for each pixel of the target, its (x, y) in a source of this size."""
    rows, columns, _ = np.shape(points)
    handle = scope.create("Remap", "vxCreateRemap", scope.context, width, height, columns, rows)
    values = np.ascontiguousarray(points, np.float32)
    window = byref(abi.Rectangle(0, 0, columns, rows)), c_size_t(values.strides[0])
    where = _address(values), abi.TYPE_FLOAT_COORDINATES, abi.WRITE_ONLY, abi.HOST_MEMORY
    scope.library.call("vxCopyRemapPatch", handle, *window, *where)
    return handle


def tensor(scope: Scope, dtype: str, shape: Sequence[int], fraction_bits: int, graph: Handle | None = None) -> Block:
    """`shape` is NumPy's: OpenVX lists the dimensions the other way round."""
    rank, dimensions = c_size_t(len(shape)), _sizes(shape[::-1])
    maker = ("vxCreateVirtualTensor", graph) if graph else ("vxCreateTensor", scope.context)
    handle = scope.create("Tensor", *maker, rank, dimensions, abi.DATA_TYPES[dtype], ctypes.c_int8(fraction_bits))
    strides = np.cumprod([np.dtype(dtype).itemsize, *shape[:0:-1]]).tolist()
    window = rank, _sizes([0] * len(shape)), dimensions, _sizes(strides)
    return Block(scope, handle, shape, dtype, "vxCopyTensorPatch", *window)


def threshold(scope: Scope, source: str, bounds: Sequence[int], outputs: Sequence[int] = (), to: str = "U8") -> Handle:
    """One bound makes it binary, and two a range. `outputs` are the values for true and false."""
    kind, copier = (abi.THRESHOLD_BINARY, "Value") if len(bounds) == 1 else (abi.THRESHOLD_RANGE, "Range")
    formats = abi.format_code(source), abi.format_code(to)
    handle = scope.create("Threshold", "vxCreateThresholdForImage", scope.context, kind, *formats)
    for name, values in ((copier, bounds), ("Output", outputs)):
        if values:
            pixels = (byref(abi.PixelValue(value)) for value in values)
            scope.library.call(f"vxCopyThreshold{name}", handle, *pixels, abi.WRITE_ONLY, abi.HOST_MEMORY)
    return handle


class Items:
    """A vx_array. Its value is a structured array."""

    def __init__(self, scope: Scope, item: str, capacity: int) -> None:
        code, self._dtype = ITEMS[item]
        self._library = scope.library
        self.handle = scope.create("Array", "vxCreateArray", scope.context, code, c_size_t(capacity))

    def read(self) -> Array:
        count = self._library.query("vxQueryArray", self.handle, abi.ARRAY_LENGTH, c_size_t())
        items = np.zeros(count.value, self._dtype)
        if count.value:
            window = c_size_t(0), count, c_size_t(items.itemsize)
            self._library.call(
                "vxCopyArrayRange", self.handle, *window, _address(items), abi.READ_ONLY, abi.HOST_MEMORY
            )
        return items

    def write(self, value: Array) -> None:
        items = np.ascontiguousarray(value, self._dtype)
        self._library.call("vxTruncateArray", self.handle, c_size_t(0))
        if len(items):
            count, stride = c_size_t(len(items)), c_size_t(items.itemsize)
            self._library.call("vxAddArrayItems", self.handle, count, _address(items), stride)
