import cupy as cp
import numpy as np


def suppress(trace: np.ndarray, noise_floor: int) -> np.ndarray:
    on_gpu = cp.array(trace)
    on_gpu *= cp.abs(on_gpu) >= noise_floor
    return cp.asnumpy(on_gpu)
