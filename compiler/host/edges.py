"""Canny's hysteresis."""

from typing import Any

import numpy as np

from ..vision.kernels.features import EDGE, SEED, WEAK
from .native import native

# The bit that only a seed has, in each byte of a word.
_SEED_BITS = (SEED - WEAK) * 0x0101010101010101


def _trace_by_labels(marks: Any, edges: Any) -> None:
    from scipy.ndimage import label

    labels, count = label(marks, np.ones((3, 3)))
    levels = np.zeros(count + 1, np.uint8)
    levels[labels[marks > WEAK]] = 255
    levels.take(labels, out=edges)


@native(_trace_by_labels)
def trace(marks: Any, edges: Any) -> None:
    """Edges are the certain pixels, and the weak ones that are joined to a seed."""
    height, width = marks.shape
    marked, found = marks.reshape(-1), edges.reshape(-1)
    for at in range(len(marked)):
        found[at] = 255 if marked[at] >= EDGE else 0
    words, pending = marked[: len(marked) // 8 * 8].view(np.int64), np.empty(len(marked), np.int32)
    for word in range(len(words) + 1):
        if word < len(words) and not words[word] & _SEED_BITS:
            continue
        for seed in range(8 * word, min(8 * word + 8, len(marked))):
            if marked[seed] != SEED or found[seed]:
                continue
            found[seed], pending[0], waiting = 255, seed, 1
            while waiting:
                waiting -= 1
                row, column = divmod(pending[waiting], width)
                for y in range(max(row - 1, 0), min(row + 2, height)):
                    for x in range(max(column - 1, 0), min(column + 2, width)):
                        if marks[y, x] > edges[y, x]:
                            edges[y, x], pending[waiting] = 255, y * width + x
                            waiting += 1
