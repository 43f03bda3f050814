import numpy as np


def suppress(trace: np.ndarray, noise_floor: int) -> np.ndarray:
    kept = trace.copy()
    kept[np.abs(trace) < noise_floor] = 0
    return kept
