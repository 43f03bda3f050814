import numpy as np


def energy(positions: np.ndarray, charges: np.ndarray) -> float:
    squares = sum(np.subtract.outer(axis, axis) ** 2 for axis in positions.T)
    np.fill_diagonal(squares, np.inf)
    return float(charges @ (1 / np.sqrt(squares)) @ charges) / 2
