"""A context, and the scopes that see to it that every object made in it is released."""

from contextlib import suppress
from ctypes import byref, c_char, c_uint16, c_uint32
from typing import Any

from ...vision.datatypes import Border
from ..engine import Unsupported
from . import abi
from .library import CallFailed, Handle, Library


class Scope:
    """Owns objects, and releases them newest first."""

    def __init__(self, library: Library, context: Handle) -> None:
        self.library = library
        self.context = context
        self._owned: list[tuple[str, Handle]] = []

    def create(self, kind: str, function: str, *arguments: object) -> Handle:
        """`kind` is the object's name in its release function, such as Image."""
        handle = self.library.create(function, *arguments)
        self._owned.append((f"vxRelease{kind}", handle))
        return handle

    def release(self) -> None:
        while self._owned:
            function, handle = self._owned.pop()
            self.library.call(function, byref(handle))

    def __enter__(self) -> "Scope":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Context:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.handle = library.create("vxCreateContext")
        self._immediate_border: Border | None = None

    def scope(self) -> Scope:
        # The Laplacian kernels of some libraries change the border and leave it so.
        self._immediate_border = None
        return Scope(self.library, self.handle)

    def enable_counters(self) -> None:
        """A library that refuses then reports no counters, or has them always on."""
        with suppress(CallFailed, Unsupported):
            self.library.call("vxDirective", self.handle, abi.ENABLE_PERFORMANCE)

    def use_immediate_border(self, border: Border) -> None:
        """Even `undefined` is set once, as AMD's vxuScaleImage fails until then."""
        if border != self._immediate_border:
            setting = abi.border(border.mode, border.value)
            self.library.set("vxSetContextAttribute", self.handle, abi.CONTEXT_IMMEDIATE_BORDER, setting)
            self._immediate_border = border

    def live_objects(self) -> int:
        return int(self._query(abi.CONTEXT_REFERENCES, c_uint32()).value)

    def implementation(self) -> str:
        name = self._query(abi.CONTEXT_IMPLEMENTATION, (c_char * abi.IMPLEMENTATION_NAME_BYTES)())
        major, minor = divmod(self._query(abi.CONTEXT_VERSION, c_uint16()).value, 256)
        return f"{name.value.decode(errors='replace')} (OpenVX {major}.{minor})"

    def release(self) -> None:
        self.library.call("vxReleaseContext", byref(self.handle))

    def _query(self, attribute: int, into: object) -> Any:
        return self.library.query("vxQueryContext", self.handle, attribute, into)


_OPEN: dict[Library, Context] = {}


def shared_context(library: Library) -> Context:
    """One for each library, as in some of them a second context silently breaks the first."""
    if library not in _OPEN:
        _OPEN[library] = Context(library)
        _OPEN[library].enable_counters()
    return _OPEN[library]


def close_shared_context(library: Library) -> None:
    """Whatever was made in it must have been released."""
    if library in _OPEN:
        _OPEN.pop(library).release()
