import numpy as np


def density(points: np.ndarray, data: np.ndarray, bandwidth: float) -> np.ndarray:
    distances = np.subtract.outer(points, data) / bandwidth
    return np.exp(-0.5 * distances**2).mean(axis=1) / (bandwidth * np.sqrt(2 * np.pi))
