"""The `numpy` engine against a plain evaluation of the specification."""

import math

import numpy as np
import pytest
from pixel_by_pixel import POINTWISE, STENCILS, evaluate
from random_graphs import BORDERS, graph_spec, named_outputs, noise, random_calls, spec_of

from specc.compiler import compile_spec

SEEDS = range(120)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_graphs_match_pixel_for_pixel(seed):
    width, height = [(1, 1), (2, 3), (13, 11), (17, 9), (1, 6)][seed % 5]
    calls, border = random_calls(seed, 2 + seed % 7), BORDERS[seed % 3]
    compiled = compile_spec(spec_of(calls, border), "numpy", sizes={"width": width, "height": height})
    inputs = noise(compiled.graph, seed)
    expected, found = evaluate(calls, inputs, border, 201), named_outputs(compiled, compiled.positive, inputs)
    for value in compiled.graph.outputs:
        valid = np.zeros((height, width), bool)
        valid[value.valid[0].slices] = True
        assert np.where(valid, found[value.name], None).tolist() == expected[value.name]
        assert found[value.name].dtype == value.type.layouts[0].dtype


def test_the_random_graphs_hold_every_kernel():
    drawn = {kernel for seed in SEEDS for _, kernel, *_ in random_calls(seed, 2 + seed % 7)}
    assert drawn == {*POINTWISE, *STENCILS}


@pytest.mark.parametrize("engine", ["numpy", "halide"])
def test_magnitude_and_phase_are_exact_for_every_sobel_gradient(engine):
    program = "x = ramp(a)\ny = ramp(b)\nlength = magnitude(x, y)\nangle = phase(x, y)"
    # The formula bounds the gradients as Sobel does, so the magnitude is taken in single precision.
    ramp = {"inputs": ["p"], "output": "S16", "formula": "max(min(p, 1020), -1020)"}
    spec = graph_spec(program, {"a": "S16", "b": "S16"}, outputs=["length", "angle"], kernels={"ramp": ramp})
    y, x = np.mgrid[-1020:1021, -1020:1021]
    length, angle = compile_spec(spec, engine, sizes={"width": 2041, "height": 2041}).positive(
        x.astype(np.int16), y.astype(np.int16)
    )
    assert np.array_equal(length, np.floor(np.hypot(x, y) + 0.5))
    assert np.array_equal(angle, np.floor(np.arctan2(y, x) * 128 / math.pi + 0.5) % 256)


def test_a_formula_indexes_rows_first():
    spec = graph_spec(
        "up(src)", border="constant", kernels={"up": {"inputs": ["p"], "output": "U8", "formula": "p[1, 0]"}}
    )
    image = np.array([[1, 2], [3, 4]], np.uint8)
    assert compile_spec(spec, "numpy", sizes={"width": 2, "height": 2}).positive(image).tolist() == [[3, 4], [201, 201]]
