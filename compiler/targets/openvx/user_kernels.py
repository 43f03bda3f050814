"""Chains of a kernel that does nothing, which leave only the cost of dispatching a node."""

import ctypes
from ctypes import POINTER, byref, c_int32, c_uint32, c_void_p
from typing import Any

from ...vision import datatypes
from ..engine import Unsupported
from . import abi
from .context import Scope
from .graphs import VxGraph
from .images import Image
from .library import Handle

_Function = ctypes.CFUNCTYPE(c_int32, c_void_p, POINTER(c_void_p), c_uint32)
_Validator = ctypes.CFUNCTYPE(c_int32, c_void_p, POINTER(c_void_p), c_uint32, POINTER(c_void_p))
# Small, so that a library which copies or clears a node's images is not billed for it.
_IMAGE = datatypes.Image("U8", 16, 16)


def native_no_op() -> Any:
    """A C function that ignores its arguments and returns 0, or VX_SUCCESS. One in Python would cost far more."""
    try:
        function = ctypes.CDLL(None).pthread_getconcurrency
    except (AttributeError, OSError, TypeError):
        function = None
    if function is None or function() != 0:
        raise Unsupported("this system's C library has no function that can stand for a no-op kernel")
    return function


class CallCounter:
    """A kernel's function in Python, to see whether a library calls it at all."""

    def __init__(self) -> None:
        self.calls = 0
        self.function = _Function(self._count)

    def _count(self, *_: object) -> int:
        self.calls += 1
        return 0


class UserKernel:
    """From one image to another like it."""

    def __init__(self, scope: Scope, function: Any) -> None:
        library, number = scope.library, c_int32()
        self._scope = scope
        # The library keeps only their addresses.
        self._callbacks = function, _Validator(self._validate)
        library.call("vxAllocateUserKernelId", scope.context, byref(number))
        name = ctypes.create_string_buffer(f"specc.no_op.{number.value}".encode(), abi.KERNEL_NAME_BYTES)
        definition = name, number, function, 2, self._callbacks[1], None, None
        self._handle = scope.create("Kernel", "vxAddUserKernel", scope.context, *definition)
        for index, direction in enumerate((abi.INPUT, abi.OUTPUT)):
            library.call(
                "vxAddParameterToKernel", self._handle, index, direction, abi.TYPE_IMAGE, abi.PARAMETER_REQUIRED
            )
        library.call("vxFinalizeKernel", self._handle)

    def chain(self, depth: int) -> VxGraph:
        """Verified. Its images are real, so that no node can be dropped as unused."""
        images = [Image.create(self._scope, _IMAGE).handle for _ in range(depth + 1)]
        graph = VxGraph(self._scope)
        for position in range(depth):
            node = graph.add("vxCreateGenericNode", self._handle)
            for index in range(2):
                self._scope.library.call("vxSetParameterByIndex", node, index, images[position + index])
        graph.verify()
        return graph

    def _validate(self, _node: int, parameters: Any, _count: int, formats: Any) -> int:
        describe = self._scope.library.function("vxSetMetaFormatFromReference")
        return int(describe(Handle(formats[1]), Handle(parameters[0])))
