"""Images and pyramids that the library owns, read and written through vxMapImagePatch."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_float, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...vision import datatypes
from . import abi
from .context import Scope
from .library import Handle

Array = NDArray[Any]


class Image:
    """Its value is an array, or a tuple of them where it has several planes."""

    def __init__(self, scope: Scope, handle: Handle, type: datatypes.Image) -> None:
        self.handle = handle
        self._library = scope.library
        self._type = type
        self._whole = abi.Rectangle(0, 0, type.width, type.height)

    @classmethod
    def create(cls, scope: Scope, type: datatypes.Image, graph: Handle | None = None) -> "Image":
        """One that is given a graph is virtual."""
        maker = ("vxCreateVirtualImage", graph) if graph else ("vxCreateImage", scope.context)
        return cls(scope, scope.create("Image", *maker, type.width, type.height, abi.format_code(type.format)), type)

    def read(self) -> Any:
        planes = []
        for index, layout in enumerate(self._type.layouts):
            with self.mapped(index, abi.READ_ONLY) as pixels:
                planes.append(
                    np.unpackbits(pixels, 1, self._type.width, "little") if layout.is_binary else pixels.copy()
                )
        return self._type.join(planes)

    def write(self, value: Array | Sequence[Array]) -> None:
        for index, plane in enumerate(self._type.split(value)):
            with self.mapped(index, abi.WRITE_ONLY) as pixels:
                pixels[...] = np.packbits(plane, 1, "little") if self._type.format == "U1" else plane

    def round_trip(self, usage: int, stand_in: Any = None) -> Callable[[], None]:
        """Maps the first plane and unmaps it. A stand-in takes the place of both functions, to time the calls alone."""
        arguments, map_id, _, _ = self._map_arguments(0, usage)
        map_patch = self._library.bound("vxMapImagePatch", *arguments, stand_in=stand_in)
        unmap_patch = self._library.bound("vxUnmapImagePatch", self.handle, map_id, stand_in=stand_in)

        def call() -> None:
            map_patch()
            unmap_patch()

        return call

    def _map_arguments(self, index: int, usage: int) -> tuple[tuple[object, ...], c_size_t, abi.Addressing, c_void_p]:
        """Those of vxMapImagePatch, and the three that it fills."""
        filled = c_size_t(), abi.Addressing(), c_void_p()
        arguments = self.handle, byref(self._whole), index, *map(byref, filled), usage, abi.HOST_MEMORY, abi.NO_GAP_X
        return arguments, *filled

    @contextmanager
    def mapped(self, index: int, usage: int) -> Iterator[Array]:
        arguments, map_id, addressing, pointer = self._map_arguments(index, usage)
        self._library.call("vxMapImagePatch", *arguments)
        try:
            yield self._view(self._type.layouts[index], addressing, pointer.value or 0)
        finally:
            self._library.call("vxUnmapImagePatch", self.handle, map_id)

    def _view(self, plane: datatypes.Layout, addressing: abi.Addressing, address: int) -> Array:
        height, width = plane.extents
        item = np.dtype(plane.dtype).itemsize
        # Rows may be padded.
        strides = addressing.stride_y, addressing.stride_x, item
        if plane.is_binary:
            width, strides = -(-width // 8), (addressing.stride_y, 1, 1)
        span = (height - 1) * strides[0] + (width - 1) * strides[1] + plane.channels * item
        memory = (ctypes.c_uint8 * span).from_address(address)
        view: Array = np.ndarray((height, width, plane.channels), plane.dtype, memoryview(memory), strides=strides)
        return view[..., 0] if plane.channels == 1 else view


class Pyramid:
    """Its value is a tuple of levels, largest first."""

    def __init__(
        self, scope: Scope, format: str, width: int, height: int, levels: int, scale: float, graph: Handle | None = None
    ) -> None:
        maker = ("vxCreateVirtualPyramid", graph) if graph else ("vxCreatePyramid", scope.context)
        shape = c_size_t(levels), c_float(scale), width, height, abi.format_code(format)
        self.handle = scope.create("Pyramid", *maker, *shape)
        self._levels = [] if graph else [self._level(scope, format, index) for index in range(levels)]

    def read(self) -> tuple[Any, ...]:
        return tuple(level.read() for level in self._levels)

    def write(self, value: Sequence[Array]) -> None:
        for level, pixels in zip(self._levels, value, strict=True):
            level.write(pixels)

    def _level(self, scope: Scope, format: str, index: int) -> Image:
        handle = scope.create("Image", "vxGetPyramidLevel", self.handle, index)
        width, height = (
            scope.library.query("vxQueryImage", handle, attribute, ctypes.c_uint32()).value
            for attribute in (abi.IMAGE_WIDTH, abi.IMAGE_HEIGHT)
        )
        return Image(scope, handle, datatypes.Image(format, width, height))
