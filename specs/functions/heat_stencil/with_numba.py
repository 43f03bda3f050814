import numba
import numpy as np


#### BEGIN: numba
@numba.njit
def step_row(i: int, grid: np.ndarray, alpha: float, after: np.ndarray) -> None:
    row, new = grid[i], after[i]
    if i == 0 or i == len(grid) - 1:
        # SPEEDTIP: `new[:] = row` takes seconds to compile.
        for j in range(row.size):
            new[j] = row[j]
        return
    above, below = grid[i - 1], grid[i + 1]
    new[0], new[-1] = row[0], row[-1]
    for j in range(row.size - 2):
        new[j + 1] = row[j + 1] + alpha * (above[j + 1] + below[j + 1] + row[j] + row[j + 2] - 4 * row[j + 1])


@numba.njit
def step(grid: np.ndarray, alpha: float) -> np.ndarray:
    after = np.empty_like(grid)
    for i in range(len(grid)):
        step_row(i, grid, alpha, after)
    return after


#### END: numba


#### BEGIN: numba_parallel
@numba.njit(parallel=True)
def step_in_parallel(grid: np.ndarray, alpha: float) -> np.ndarray:
    after = np.empty_like(grid)
    for i in numba.prange(len(grid)):
        step_row(np.int64(i), grid, alpha, after)
    return after


#### END: numba_parallel
