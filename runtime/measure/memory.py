"""A call's peak memory, from Linux's high-water mark, which sees the pages of native code too."""

import ctypes
import math
import os
import platform
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

AGREEMENT = 0.2
RESOLUTION_BYTES = 2**20
QUIET_SECONDS = 0.003
# A thread that has worked for less has filled no megabyte, so it has none to free.
SECONDS_OF_WORK = 0.0003

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# glibc raises its thresholds towards these as a process frees large blocks.
MMAP_CEILING = 32 * 2**20
_TRIM_CEILING = 2 * MMAP_CEILING
_USERS_TUNING = ("GLIBC_TUNABLES", "MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_")
_settled = threading.Event()
# The processor time of the other threads, when last seen.
_others_worked = 0.0


@cache
def _glibc() -> ctypes.CDLL | None:
    """None where the allocator is another one, or is the user's to tune."""
    tuned = any(name in os.environ for name in _USERS_TUNING) or "malloc" in os.environ.get("LD_PRELOAD", "")
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" and not tuned else None


def settle_allocator() -> None:
    """Starts malloc where a long process ends up, so that a time does not depend on the cases before it."""
    if libc := _glibc():
        _settled.set()
        libc.mallopt(_M_MMAP_THRESHOLD, MMAP_CEILING)
        libc.mallopt(_M_TRIM_THRESHOLD, _TRIM_CEILING)


def wait_for_frees() -> None:
    """A framework's threads may still be returning a call's memory, which the next call would pay for."""
    global _others_worked
    worked, _others_worked = _others_worked, time.process_time() - time.thread_time()
    if _others_worked - worked < SECONDS_OF_WORK:
        return
    process = psutil.Process()
    before = math.inf
    while (now := process.memory_info().rss) < before:
        before = now
        time.sleep(QUIET_SECONDS)


def return_freed_pages() -> None:
    """What is allocated next then pays for fresh pages, as it would in a new process."""
    if libc := _glibc():
        libc.malloc_trim(0)


class PeakMemory:
    """One variant's peak, which costs a slow variant no extra call if two readings that it gets anyway agree.

    Its first call can read too high, as it compiles. A sample can read too low, as it reuses freed pages.
    """

    def __init__(self, visible: bool = True) -> None:
        self._visible = visible and _glibc() is not None and _can_reset_high_water_mark()
        self._first = self._sampled = _Reading()

    @contextmanager
    def first_call(self) -> Iterator[None]:
        with _returning_freed_pages(), self._reading(trim=True) as self._first:
            yield

    @contextmanager
    def dropping_first_output(self) -> Iterator[None]:
        with _returning_freed_pages():
            yield
            if self._visible:
                # What the first call leaves behind, such as compiled code, is baseline too.
                self._first.baseline = _resident_bytes(trim=True)

    @contextmanager
    def slow_sample(self) -> Iterator[None]:
        """Only looks, before and after."""
        with self._reading(trim=False) as self._sampled:
            yield

    @property
    def takes_fresh_pages(self) -> bool:
        """Whether the first call needed more than malloc keeps, so that every call will go to the system for it."""
        return self._first.peak > _TRIM_CEILING

    def result(self, prepare: Callable[[], Callable[[], object]]) -> int | None:
        if not self._visible:
            return None
        first, sampled = self._first.peak, self._sampled.peak
        if self._sampled.high and abs(first - sampled) <= AGREEMENT * first + RESOLUTION_BYTES:
            return sampled
        with _returning_freed_pages():
            if _settled.is_set():
                # The heap of a framework's own thread shrinks only when that thread frees something.
                prepare()()
            call = prepare()
            with self._reading(trim=True) as reading:
                output = call()
            del output
        return reading.peak

    @contextmanager
    def _reading(self, trim: bool) -> Iterator["_Reading"]:
        reading = _Reading()
        if self._visible:
            reading.baseline = _resident_bytes(trim)
            _reset_high_water_mark()
        yield reading
        if self._visible:
            reading.high = _status_bytes("VmHWM")


@dataclass
class _Reading:
    baseline: int = 0
    high: int = 0

    @property
    def peak(self) -> int:
        return max(0, self.high - self.baseline)


@contextmanager
def _returning_freed_pages() -> Iterator[None]:
    """Pages that malloc keeps for reuse would let a call allocate unseen. No sample is timed in here."""
    # Any mallopt stops malloc from tuning itself for good, so one that is not settled is left alone.
    libc = _glibc() if _settled.is_set() else None
    if libc:
        libc.mallopt(_M_TRIM_THRESHOLD, 0)
    try:
        yield
    finally:
        if libc:
            settle_allocator()


def _reset_high_water_mark() -> None:
    Path("/proc/self/clear_refs").write_bytes(b"5")


def _can_reset_high_water_mark() -> bool:
    try:
        _reset_high_water_mark()
    except OSError:
        return False
    return True


def _resident_bytes(trim: bool) -> int:
    if trim:
        wait_for_frees()
        return_freed_pages()
    return _status_bytes("VmRSS")


def _status_bytes(name: str) -> int:
    (kilobytes,) = re.findall(
        rf"^{name}:\s*(\d+) kB", Path("/proc/self/status").read_text("utf-8", "replace"), re.MULTILINE
    )
    return int(kilobytes) * 1024
