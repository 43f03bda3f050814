import math

import numba
import numpy as np


#### BEGIN: numba
@numba.njit
def energy_with_later(i: int, positions: np.ndarray, charges: np.ndarray) -> float:
    x, y, z = positions[i]
    total = 0.0
    for j in range(i + 1, charges.size):
        square = (positions[j, 0] - x) ** 2 + (positions[j, 1] - y) ** 2 + (positions[j, 2] - z) ** 2
        total += charges[j] / math.sqrt(square)
    return charges[i] * total


@numba.njit
def energy(positions: np.ndarray, charges: np.ndarray) -> float:
    total = 0.0
    for i in range(charges.size):
        total += energy_with_later(i, positions, charges)
    return total


#### END: numba


#### BEGIN: numba_parallel
@numba.njit(parallel=True)
def energy_in_parallel(positions: np.ndarray, charges: np.ndarray) -> float:
    total = 0.0
    for turn in numba.prange(charges.size):
        # SPEEDTIP: early particles have the most pairs, so taking them from both ends evens out the threads' work.
        half = np.int64(turn) // 2
        total += energy_with_later(charges.size - 1 - half if turn % 2 else half, positions, charges)
    return total


#### END: numba_parallel
