import numba
import numpy as np


#### BEGIN: numba
@numba.njit
def count(values: np.ndarray, bins: int) -> np.ndarray:
    counts = np.zeros(bins, np.int64)
    for value in values:
        counts[int(value * bins)] += 1
    return counts


#### END: numba


#### BEGIN: numba_parallel
@numba.njit(parallel=True)
def count_in_parallel(values: np.ndarray, bins: int) -> np.ndarray:
    threads = numba.get_num_threads()
    # NOTE: threads that shared one histogram would lose each other's counts.
    counts = np.zeros((threads, bins), np.int64)
    for thread in numba.prange(threads):
        for value in values[thread * values.size // threads : (thread + 1) * values.size // threads]:
            counts[thread, int(value * bins)] += 1
    for thread in range(1, threads):
        for place in range(bins):
            counts[0, place] += counts[thread, place]
    return counts[0]


#### END: numba_parallel
