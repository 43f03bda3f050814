"""The one timer."""

import gc
import math
import time
from collections.abc import Callable, Iterable
from itertools import repeat

# A shorter sample would mostly measure the clock and the wake-up of the worker.
SHORTEST_SAMPLE = 0.002
# A quicker call can be spared for warming up, and is one that small disturbances show in.
SLOW_CALL = 0.05
# Reading the clock is lost in a stretch this long. Longer ones would need more copies than the caches hold.
SHORTEST_STRETCH = 20e-6
MOST_COPIES = 64
# Copying can take far longer than the call, so a stretch and a sample each have only so long for it.
SECONDS_TO_COPY = 0.002
SECONDS_TO_SAMPLE = 0.01

Clock = Callable[[], float]


def time_calls(call: Callable[[], object], count: int, clock: Clock = time.perf_counter) -> float:
    """Seconds a call."""
    return time_each(repeat(call, count), clock) / count


def time_each(calls: Iterable[Callable[[], object]], clock: Clock = time.perf_counter) -> float:
    """Seconds for all the calls, with the collector off as in `timeit`."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        start = clock()
        for call in calls:
            call()
        return clock() - start
    finally:
        if collecting:
            gc.enable()


class WarmSampler:
    """Samples one variant with warm caches, batching its calls if they are short."""

    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self.calls = 1
        self._clock = clock
        self._calibrated = False

    def sample(self, call: Callable[[], object]) -> float:
        if self.calls > 1:
            call()  # Another variant has had the caches since the last sample.
        seconds = time_calls(call, self.calls, self._clock)
        if not self._calibrated and seconds < SLOW_CALL:
            # Checking the first call emptied the heap, so this one paid for fresh pages.
            seconds = time_calls(call, self.calls, self._clock)
        # The sample that ends the calibration is kept, so a slow variant pays nothing for it.
        while not self._calibrated and seconds * self.calls < SHORTEST_SAMPLE:
            needed = 1.25 * SHORTEST_SAMPLE / seconds if seconds else 10 * self.calls
            self.calls = math.ceil(needed)
            seconds = time_calls(call, self.calls, self._clock)
        self._calibrated = True
        return seconds


class FreshSampler:
    """Samples a variant whose every call needs its own `prepare`, which stays outside the timer."""

    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self.calls = 1
        self._clock = clock
        self._stretch = 1

    def sample(self, prepare: Callable[[], Callable[[], object]]) -> float:
        seconds, self.calls = 0.0, 0
        deadline = self._clock() + SECONDS_TO_SAMPLE
        while not self.calls or (seconds < SHORTEST_SAMPLE and self._clock() < deadline):
            enough = self._clock() + SECONDS_TO_COPY
            calls = [prepare()]
            while len(calls) < self._stretch and self._clock() < enough:
                calls.append(prepare())
            seconds += time_each(calls, self._clock)
            self.calls += len(calls)
            self._stretch = min(MOST_COPIES, math.ceil(SHORTEST_STRETCH * self.calls / max(seconds, 1e-9)))
            del calls
        return seconds / self.calls
