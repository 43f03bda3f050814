import cupy as cp
import numpy as np


def energy(positions: np.ndarray, charges: np.ndarray) -> float:
    positions, charges = cp.asarray(positions), cp.asarray(charges)
    squares = ((positions[:, None] - positions) ** 2).sum(axis=2)
    cp.fill_diagonal(squares, cp.inf)
    return float((charges[:, None] * charges / cp.sqrt(squares)).sum()) / 2
