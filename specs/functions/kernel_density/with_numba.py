import math

import numba
import numpy as np


#### BEGIN: numba
@numba.njit
def density_at(point: float, data: np.ndarray, bandwidth: float) -> float:
    total = 0.0
    for observation in data:
        total += math.exp(-0.5 * ((point - observation) / bandwidth) ** 2)
    return total / (data.size * bandwidth * math.sqrt(2 * math.pi))


@numba.njit
def density(points: np.ndarray, data: np.ndarray, bandwidth: float) -> np.ndarray:
    return np.array([density_at(point, data, bandwidth) for point in points])


#### END: numba


#### BEGIN: numba_parallel
@numba.njit(parallel=True)
def density_in_parallel(points: np.ndarray, data: np.ndarray, bandwidth: float) -> np.ndarray:
    densities = np.empty_like(points)
    for i in numba.prange(points.size):
        densities[i] = density_at(points[i], data, bandwidth)
    return densities


#### END: numba_parallel
