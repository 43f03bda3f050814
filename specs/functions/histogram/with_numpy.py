import numpy as np


def count(values: np.ndarray, bins: int) -> np.ndarray:
    return np.bincount((values * bins).astype(np.intp), minlength=bins)
