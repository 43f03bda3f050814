"""A vendor's shared library: finding its functions, and calling them with their status checked."""

import ctypes
from collections.abc import Callable
from ctypes import c_int32, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from ..base import FrameworkUnavailable
from ..engine import Unsupported
from . import abi

Handle = c_void_p


class CallFailed(RuntimeError):
    def __init__(self, function: str, status: int) -> None:
        super().__init__(f"{function} returned {abi.status_name(status)}")
        self.status = status


def failure(function: str, status: int) -> Exception:
    """A library that declines has not gone wrong."""
    failed = CallFailed(function, status)
    return Unsupported(str(failed)) if status in (abi.NOT_IMPLEMENTED, abi.NOT_SUPPORTED) else failed


class Library:
    """No prototypes are declared: a plain integer goes as a C int, and all else as its own ctypes type."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Some vendors keep the vxu functions in a library of their own.
        self.files = [path, *sorted(path.parent.glob("libvxu.*"))[:1]]
        try:
            self._parts = [ctypes.CDLL(str(file), ctypes.RTLD_LOCAL) for file in self.files]
        except OSError as error:
            raise FrameworkUnavailable(f"the OpenVX library cannot be loaded: {error}") from None
        if not hasattr(self._parts[0], "vxCreateContext"):
            raise FrameworkUnavailable(f"{path} is not an OpenVX library: it has no vxCreateContext")
        self._functions: dict[str, Any] = {}

    def function(self, name: str, returns: type = c_int32) -> Any:
        if name not in self._functions:
            owner = next((part for part in self._parts if hasattr(part, name)), None)
            if owner is None:
                raise Unsupported(f"the library has no {name}")
            self._functions[name] = owner[name]
            self._functions[name].restype = returns
        return self._functions[name]

    def call(self, name: str, *arguments: object) -> None:
        if status := self.function(name)(*arguments):
            raise failure(name, status)

    def bound(self, name: str, *arguments: object, stand_in: Any = None) -> Callable[[], None]:
        """The same call with nothing left to look up, for timing."""
        function = stand_in or self.function(name)

        def call() -> None:
            if status := function(*arguments):
                raise failure(name, status)

        return call

    def create(self, name: str, *arguments: object) -> Handle:
        handle = Handle(self.function(name, c_void_p)(*arguments))
        if not handle and name.endswith(("Node", "Layer")):
            raise Unsupported(f"{name} returned NULL, as it does where a library lacks the kernel")
        # What a failed call returns may be an error object, which is not NULL.
        if status := self.function("vxGetStatus")(handle) if handle else abi.FAILURE:
            raise failure(name, status)
        return handle

    def query(self, name: str, handle: Handle, attribute: int, into: Any) -> Any:
        self.call(name, handle, attribute, ctypes.byref(into), ctypes.c_size_t(ctypes.sizeof(into)))
        return into

    def set(self, name: str, handle: Handle, attribute: int, value: Any) -> None:
        self.query(name, handle, attribute, value)


@cache
def load_library(path: Path) -> Library:
    return Library(path)
