"""Whether other programs were using the machine while a case was measured."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

# Busy is more than half a core, and more than a tenth of a large machine.
BUSY_CORES, BUSY_SHARE = 0.5, 0.1
# The system counts in ticks, so a shorter stretch is judged together with what came before it.
SHORTEST_STRETCH = 1.0


def others_seconds() -> float:
    """The processor time that everything but this process and its workers has used, the host's other guests too."""
    if os.name == "nt":
        return 0.0  # Windows forgets the time of a worker that has ended, which would count as another program's.
    times = psutil.cpu_times()
    seconds = sum(getattr(times, state, 0.0) for state in ("user", "nice", "system", "steal"))
    # Unlike psutil, it counts the workers that have ended on macOS too.
    seconds -= sum(os.times()[:4])
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            own = process.cpu_times()
            seconds -= own.user + own.system + own.children_user + own.children_system
    return float(seconds)


class LoadWatch:
    def __init__(self, used: Callable[[], float] = others_seconds, clock: Callable[[], float] = time.monotonic) -> None:
        self._used, self._clock = used, clock
        self._since = clock(), used()
        self._busy = False

    def was_busy(self) -> bool:
        """Since it was last asked."""
        began, before = self._since
        if (seconds := self._clock() - began) >= SHORTEST_STRETCH:
            self._since = self._clock(), self._used()
            cores = (self._since[1] - before) / seconds
            self._busy = cores > max(BUSY_CORES, BUSY_SHARE * (psutil.cpu_count() or 1))
        return self._busy
