"""Loops that Numba compiles where it is installed."""

from collections.abc import Callable
from typing import Any

Loop = Callable[..., Any]


def native(otherwise: Loop | None = None) -> Callable[[Loop], Loop]:
    """Without Numba, `otherwise` takes the function's place; if there is none, it runs as plain Python."""

    def decorate(function: Loop) -> Loop:
        try:
            from numba import njit
        except ImportError:
            return otherwise or function
        compile: Any = njit
        try:
            compiled: Loop = compile(function, nogil=True, cache=True)
        except RuntimeError:
            # There is no folder to keep the code in.
            compiled = compile(function, nogil=True)
        return compiled

    return decorate
