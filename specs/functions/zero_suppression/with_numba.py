import numba
import numpy as np


#### BEGIN: numba
@numba.njit
def suppress(trace: np.ndarray, noise_floor: int) -> np.ndarray:
    kept = np.empty_like(trace)
    for i in range(trace.size):
        # SPEEDTIP: a choice between two values, unlike a skipped store, compiles to vector instructions.
        kept[i] = 0 if abs(trace[i]) < noise_floor else trace[i]
    return kept


#### END: numba


#### BEGIN: numba_parallel
@numba.njit(parallel=True)
def suppress_in_parallel(trace: np.ndarray, noise_floor: int) -> np.ndarray:
    kept = np.empty_like(trace)
    # NOTE: waking the threads takes longer than a short trace does.
    for i in numba.prange(trace.size):
        kept[i] = 0 if abs(trace[i]) < noise_floor else trace[i]
    return kept


#### END: numba_parallel
