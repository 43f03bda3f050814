import cupy as cp
import numpy as np


def count(values: np.ndarray, bins: int) -> np.ndarray:
    places = (cp.asarray(values) * bins).astype(cp.int32)
    return cp.asnumpy(cp.bincount(places, minlength=bins))
