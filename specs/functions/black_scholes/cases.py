from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import ndtr


def inputs() -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng()
    market = {"rate": 0.03, "sigma": 0.25}
    for count in (1_000, 30_000, 500_000):
        options = rng.uniform(50, 150, count), rng.uniform(60, 140, count), rng.uniform(0.1, 3, count)
        yield {"category": ("float64",), "x": count, "input_args": options, "input_kwargs": market}


def validate(args: tuple[Any, ...], kwargs: dict[str, Any], output: np.ndarray) -> None:
    """Prices the put on the forward, and gets the call by parity."""
    spot, strike, years = args
    growth, variance = np.exp(kwargs["rate"] * years), kwargs["sigma"] ** 2 * years
    forward = spot * growth
    below = (np.log(strike / forward) + variance / 2) / np.sqrt(variance)
    put = (strike * ndtr(below) - forward * ndtr(below - np.sqrt(variance))) / growth
    np.testing.assert_allclose(output, put + spot - strike / growth, rtol=1e-9, atol=1e-10)
