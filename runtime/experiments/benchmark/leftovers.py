"""Right answers left in freed memory, where `np.empty` would hand one to a rival that fills only part of its output."""

from itertools import islice

import numpy as np

from ...measure.memory import MMAP_CEILING
from .waiting import leaves

# NumPy and malloc each keep seven freed blocks of every small size.
_SMALL, _SMALL_BLOCKS, _LARGE_BLOCKS = 2048, 16, 2
# Numba's header and alignment make its block this much larger at most, and malloc's sizes are this far apart.
_MOST_EXTRA, _STEP = 192, 16
# Whole pages go back to the system before a checked call, so only a block's ends keep anything.
_END = 2**14
_MOST_SIZES = 16


class Leftovers:
    """Of the outputs for one input."""

    def __init__(self) -> None:
        self._sizes: set[int] = set()

    def note(self, output: object) -> None:
        sizes = (leaf.nbytes for leaf in leaves(output) if isinstance(leaf, np.ndarray))
        # A larger block always comes fresh from the system.
        self._sizes.update(size for size in sizes if size <= MMAP_CEILING)

    def overwrite(self) -> None:
        """With NaN, by taking the blocks that outputs of these sizes would get."""
        for size in islice(self._sizes, _MOST_SIZES):
            count = _SMALL_BLOCKS if size < _SMALL else _LARGE_BLOCKS
            for extra in range(0, _MOST_EXTRA, _STEP):
                for block in [np.empty(size + extra, np.uint8) for _ in range(count)]:
                    block[:_END] = block[-_END:] = 0xFF
