import cupy as cp
import numpy as np


def step(grid: np.ndarray, alpha: float) -> np.ndarray:
    on_gpu = cp.array(grid)
    inner = on_gpu[1:-1, 1:-1]
    inner += alpha * (on_gpu[:-2, 1:-1] + on_gpu[2:, 1:-1] + on_gpu[1:-1, :-2] + on_gpu[1:-1, 2:] - 4 * inner)
    return cp.asnumpy(on_gpu)
