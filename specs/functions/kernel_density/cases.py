from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.stats import gaussian_kde


def inputs() -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng()
    data = np.concatenate([rng.normal(-2, 0.5, 500), rng.normal(1, 1, 1_500)])
    for count in (10, 100, 1_000):
        points = np.linspace(-4, 4, count)
        yield {"category": ("float64",), "x": count, "input_args": (points, data), "input_kwargs": {"bandwidth": 0.2}}


def validate(args: tuple[Any, ...], kwargs: dict[str, Any], output: np.ndarray) -> None:
    points, data = args
    estimate = gaussian_kde(data, bw_method=kwargs["bandwidth"] / data.std(ddof=1))
    np.testing.assert_allclose(output, estimate(points), rtol=1e-9)
