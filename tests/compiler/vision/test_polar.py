"""Halide's quick phase and magnitude are exact on gradients that lie next to a boundary between two results."""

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


def test_magnitude_is_exact_beside_whole_and_half_lengths():
    # The length of (n, √n) is next to n + ½, and that of (n, √2n) next to n + 1.
    x = np.tile(np.arange(1, 2**15 + 1), 8)
    y = np.floor(np.sqrt(x * np.repeat([0, 1, 1, 1, 2, 2, 1000, 2**15], 2**15))) + np.repeat(
        [0, -1, 0, 1, 0, 1, 0, 0], 2**15
    )
    x, y = (-each.reshape(512, 512) for each in (x, y))
    spec = graph_spec("magnitude(x, y)", {"x": "S16", "y": "S16"})
    magnitude = compile_spec(spec, "halide", sizes={"width": 512, "height": 512}).positive
    expected = np.minimum(np.floor(np.hypot(x, y) + 0.5), 2**15 - 1)
    assert np.array_equal(magnitude(x=x.astype(np.int16), y=y.astype(np.int16)), expected)
