from collections.abc import Iterator
from typing import Any

import numpy as np


def inputs() -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng()
    for dtype in ("int16", "float32"):
        for length in (1_000, 100_000, 2_000_000):
            pulses = 200 * (rng.random(length) < 0.02)
            trace = (rng.normal(0, 4, length) + pulses).astype(dtype)
            yield {"category": (dtype,), "x": length, "input_args": (trace, 10), "input_kwargs": {}}


def validate(args: tuple[Any, ...], kwargs: dict[str, Any], output: np.ndarray) -> None:
    trace, noise_floor = args
    is_noise = (-noise_floor < trace) & (trace < noise_floor)
    np.testing.assert_array_equal(output, trace * ~is_noise, strict=True)
