import numpy as np


def step(grid: np.ndarray, alpha: float) -> np.ndarray:
    after = grid.copy()
    neighbours = grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]
    after[1:-1, 1:-1] += alpha * (neighbours - 4 * grid[1:-1, 1:-1])
    return after
