"""A call's peak memory, from the kernel's high-water mark, which sees every allocator's pages."""

import ctypes
import re
import sys
from pathlib import Path


class HostMemoryMeter:
    """Measures from its making until `peak`. It empties the heap's free lists, so it is for untimed calls."""

    def __init__(self) -> None:
        self._before = _settled_resident_bytes() if _reset_high_water_mark() else None
        _reset_high_water_mark()
        self._high = 0

    def call_returned(self) -> None:
        if self._before is not None:
            self._high = _status_bytes("VmHWM")

    def peak(self) -> int | None:
        """Asked once the output is dropped: what is still held then, such as compiled code, is baseline."""
        if self._before is None:
            return None
        return max(0, self._high - max(self._before, _settled_resident_bytes()))


def _reset_high_water_mark() -> bool:
    try:
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        return False
    return True


def _settled_resident_bytes() -> int:
    # Pages that malloc keeps for reuse would let a call allocate unseen.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
    return _status_bytes("VmRSS")


def _status_bytes(name: str) -> int:
    (kilobytes,) = re.findall(rf"^{name}:\s*(\d+) kB", Path("/proc/self/status").read_text(), re.MULTILINE)
    return int(kilobytes) * 1024
