"""Samples in which threads waited for a core.

Linux may wake a pool's thread on its caller's core, and move it only after tens of milliseconds of work. Until then a
parallel call of microseconds takes whole time slices, so steadily that the samples look settled.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median_high

from .timer import Clock

CROWDED_SHARE = 0.25
# For all of one variant's repeated samples. On a busy machine, repeating never helps.
SECONDS_TO_REPEAT = 0.4

Sample = tuple[float, int]


def seconds_queued() -> float:
    """How long this process's threads have been ready to run with no core. 0 where the system does not say."""
    nanoseconds = 0
    for path in Path("/proc/self/task").glob("*/schedstat"):
        with suppress(OSError, ValueError, IndexError):
            nanoseconds += int(path.read_text("utf-8", "replace").split()[1])
    return nanoseconds / 1e9


class CrowdWatch:
    """Takes one variant's crowded samples again at once, while its threads are still awake."""

    def __init__(self, queued: Callable[[], float] = seconds_queued, clock: Clock = time.perf_counter) -> None:
        self._queued = queued
        self._clock = clock
        self._seconds_left = SECONDS_TO_REPEAT
        self._shares: list[float] = []

    @property
    def waited(self) -> float | None:
        """The share of the middle sample that threads waited for. None unless that is crowded."""
        return share if self._shares and (share := median_high(self._shares)) > CROWDED_SHARE else None

    def sample(self, take: Callable[[], Sample]) -> Sample:
        while True:
            queued, start = self._queued(), self._clock()
            sample = take()
            spent = self._clock() - start
            share = (self._queued() - queued) / spent if spent else 0.0
            if share <= CROWDED_SHARE or spent > self._seconds_left:
                self._shares.append(share)
                return sample
            self._seconds_left -= spent
