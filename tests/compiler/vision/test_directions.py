"""Halide's quick phase is exact on the gradients that lie next to a boundary between two steps."""

import numpy as np
import pytest
from random_graphs import graph_spec

from specc.compiler import compile_spec

pytest.importorskip("halide")

# A formula's range is known, so these limits choose single precision, as Sobel's do.
LIMITED = {"limited": {"inputs": ["p"], "output": "S16", "formula": "max(min(p, 1020), -1020)"}}


@pytest.mark.parametrize(("largest", "program"), [(1020, "phase(limited(x), limited(y))"), (2**15, "phase(x, y)")])
def test_phase_is_exact_beside_every_boundary(largest, program):
    large = np.arange(1, largest + 1)[:, None]
    below = np.floor(large * np.tan((np.arange(32) + 0.5) * np.pi / 128))
    small = np.hstack([below, np.minimum(below + 1, large)])
    small, large = (each.reshape(256, -1) for each in np.broadcast_arrays(small, large))
    height, width = small.shape
    spec = graph_spec(program, {"x": "S16", "y": "S16"}, kernels=LIMITED)
    phase = compile_spec(spec, "halide", sizes={"width": width, "height": height}).positive
    for pair in (
        (-large, -small),
        (small, -large),
        (-small, large),
        (large, small),
        (-large, -large),
        (0 * small, 0 * small),
    ):
        x, y = (np.minimum(each, 2**15 - 1).astype(np.int16) for each in pair)
        expected = np.floor(np.arctan2(y, x, dtype=np.float64) * 128 / np.pi + 0.5) % 256
        assert np.array_equal(phase(x=x, y=y), expected)
