"""Settings of the whole process. What an implementation sets in its calls must hold for it, and for no other."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

_FLOAT_ERRORS = "seterr"
# The names of the functions that get and set each library's threads.
_POOLS = {
    "torch": ("get_num_threads", "set_num_threads"),
    "numexpr": ("get_num_threads", "set_num_threads"),
    "cv2": ("getNumThreads", "setNumThreads"),
}


class _Switch(NamedTuple):
    title: str
    read: Callable[[], Any]
    write: Callable[[Any], object]


class Switches:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._first = self._common = _read()
        self._own: dict[str, dict[str, Any]] = {}
        self._holder: str | None = None

    def hand_to(self, name: str | None) -> None:
        """None is whatever runs between calls: the generator, the validator, and each file as it loads."""
        if name == self._holder:
            return
        now = _read()
        if self._holder is None:
            self._common = now
        common = {key: self._common.get(key, self._threads) for key in now}
        if self._holder is not None:
            self._own[self._holder] = {key: value for key, value in now.items() if value != common[key]}
        self._holder = name
        for key, value in (common | self._own.get(name or "", {})).items():
            # One library's switch may move another's, so each is read again.
            if (switch := _switches(len(sys.modules))[key]).read() != value:
                switch.write(value)

    @property
    def caveats(self) -> list[str]:
        """Nothing tells whether a file meant what it set on loading for all, or only for its own functions."""
        switches = _switches(len(sys.modules))
        return [
            f"once the benchmark's files were loaded, {switches[key].title} had {value} thread{'s' * (value != 1)}"
            for key, value in self._common.items()
            if key != _FLOAT_ERRORS and value != self._first.get(key, self._threads)
        ]


def _read() -> dict[str, Any]:
    return {key: switch.read() for key, switch in _switches(len(sys.modules)).items()}


@lru_cache(maxsize=1)
def _switches(modules_loaded: int) -> dict[str, _Switch]:
    """Looking for native libraries takes milliseconds, so it waits for another import."""
    found = {_FLOAT_ERRORS: _Switch("", np.geterr, lambda how: np.seterr(**how))}
    if numba := sys.modules.get("numba.np.ufunc.parallel"):
        # Asking Numba would start its threads.
        found["numba"] = _Switch(
            "numba",
            lambda: numba.get_num_threads() if numba._is_initialized else numba.NUM_THREADS,
            numba.set_num_threads,
        )
    for name, functions in _POOLS.items():
        if all(hasattr(sys.modules.get(name), function) for function in functions):
            found[name] = _Switch(name, *(getattr(sys.modules[name], function) for function in functions))
    for pool in ThreadpoolController().lib_controllers:
        found[pool.filepath] = _Switch(pool.internal_api, pool.get_num_threads, pool.set_num_threads)
    return found
