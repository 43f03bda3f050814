from collections.abc import Iterator
from typing import Any

import numpy as np


def inputs() -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng()
    for bins in (16, 4096):
        for size in (1_000, 100_000, 2_000_000):
            values = rng.beta(2, 5, size)
            yield {"category": (f"{bins} bins",), "x": size, "input_args": (values, bins), "input_kwargs": {}}


def validate(args: tuple[Any, ...], kwargs: dict[str, Any], output: np.ndarray) -> None:
    values, bins = args
    below_each_edge = np.searchsorted(np.sort(values), np.arange(bins + 1) / bins)
    np.testing.assert_array_equal(output, np.diff(below_each_edge))
