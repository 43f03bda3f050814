"""The one timer."""

import gc
import math
import time
from collections.abc import Callable
from itertools import repeat

# A shorter sample would mostly measure the clock and the wake-up of the worker.
SHORTEST_SAMPLE = 0.002
# A quicker call can be spared for warming up, and is one that small disturbances show in.
SLOW_CALL = 0.05

Clock = Callable[[], float]


def time_calls(call: Callable[[], object], count: int, clock: Clock = time.perf_counter) -> float:
    """Seconds a call, with the collector off as in `timeit`."""
    turns = repeat(None, count)
    collecting = gc.isenabled()
    gc.disable()
    try:
        start = clock()
        for _ in turns:
            call()
        return (clock() - start) / count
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
