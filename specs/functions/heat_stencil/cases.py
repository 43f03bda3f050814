from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.ndimage import laplace


def inputs() -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng()
    for side in (32, 256, 1_024):
        grid = rng.random((side, side))
        yield {"category": ("float64",), "x": grid.size, "input_args": (grid, 0.2), "input_kwargs": {}}


def validate(args: tuple[Any, ...], kwargs: dict[str, Any], output: np.ndarray) -> None:
    grid, alpha = args
    change = np.pad(laplace(grid)[1:-1, 1:-1], 1)
    np.testing.assert_allclose(output, grid + alpha * change, rtol=1e-12)
