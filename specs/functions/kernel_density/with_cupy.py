import cupy as cp
import numpy as np


def density(points: np.ndarray, data: np.ndarray, bandwidth: float) -> np.ndarray:
    distances = (cp.asarray(points)[:, None] - cp.asarray(data)) / bandwidth
    return cp.asnumpy(cp.exp(-0.5 * distances**2).mean(axis=1)) / (bandwidth * np.sqrt(2 * np.pi))
