"""Cold samples: the processor's caches are flushed before each, outside the timer."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .timer import time_calls

ASSUMED_CACHE_BYTES = 128 * 2**20
CACHE_LINE_BYTES = 64


class ColdSampler:
    """A second call would find the caches warm, so nothing is batched."""

    calls = 1

    def sample(self, call: Callable[[], object]) -> float:
        flush_caches()
        return time_calls(call, 1)


def flush_caches() -> None:
    if not hasattr(os, "sched_setaffinity"):
        _sweep()
        return
    # Each core has caches of its own, so the sweep visits every core that the worker may use.
    allowed = os.sched_getaffinity(0)
    try:
        for core in sorted(allowed):
            os.sched_setaffinity(0, {core})
            _sweep()
    finally:
        os.sched_setaffinity(0, allowed)


def _sweep() -> None:
    _buffer()[::CACHE_LINE_BYTES].max()


@cache
def _buffer() -> NDArray[np.uint8]:
    # Twice the cache, as replacement is not strictly oldest first. Zeros would all map to one page.
    return np.ones(2 * _largest_cache(), np.uint8)


def _largest_cache() -> int:
    files = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    try:
        return max(int(file.read_text("utf-8", "replace").strip().removesuffix("K")) * 1024 for file in files)
    except (OSError, ValueError):
        return ASSUMED_CACHE_BYTES
