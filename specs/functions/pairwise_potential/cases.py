import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist


def inputs() -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng()
    for count in (50, 300, 1_200):
        particles = rng.random((count, 3)), rng.uniform(0.5, 1.5, count)
        yield {"category": ("float64",), "x": count, "input_args": particles, "input_kwargs": {}}


def validate(args: tuple[Any, ...], kwargs: dict[str, Any], output: float) -> None:
    positions, charges = args
    first, second = np.triu_indices(len(charges), 1)
    np.testing.assert_allclose(output, math.fsum(charges[first] * charges[second] / pdist(positions)), rtol=1e-10)
