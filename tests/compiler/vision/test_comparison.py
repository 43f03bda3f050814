"""A comparison lets conformant rounding through, and nothing else."""

import numpy as np
import pytest
from random_graphs import BORDERS, graph_spec, noise, random_calls, spec_of

from specc.compiler.compiled_graph import graph_at
from specc.compiler.vision.catalogue import EXACT
from specc.compiler.vision.comparison import Reference, conformance
from specc.compiler.vision.envelope import envelope

SIZES = {"width": 160, "height": 120}


def reference_of(program, border="replicate", sizes=SIZES, inputs=None):
    graph = graph_at(graph_spec(program, inputs, border), sizes)
    return Reference(graph, noise(graph))


def boxes(depth):
    return reference_of(f"for i in range({depth}):\n  src = box3x3(src)")


def sloppy_run(graph, inputs, rng):
    """Each node is off by as much as its tolerance allows."""
    data = dict(inputs)
    for node in graph.nodes:
        tolerance = conformance(node)
        for name, exact in Reference(graph.single(node), data).outputs.items():
            moved = exact + rng.integers(-tolerance.levels, tolerance.levels, exact.shape, endpoint=True)
            limits = np.iinfo(exact.dtype)
            data[name] = (moved if tolerance.circular else moved.clip(limits.min, limits.max)).astype(exact.dtype)
    return data


@pytest.mark.parametrize("seed", range(30))
def test_the_envelope_holds_every_conformant_result_and_is_exact_without_tolerance(seed):
    graph = graph_at(spec_of(random_calls(seed, 10), BORDERS[seed % 3]), {"width": 40, "height": 30})
    reference = Reference(graph, noise(graph, seed))
    for value, ((low, high),) in envelope(graph, reference.inputs, lambda _: EXACT).items():
        np.testing.assert_array_equal(low[..., 0], reference.outputs[value.name])
        np.testing.assert_array_equal(high, low)
    outputs = sloppy_run(graph, reference.inputs, np.random.default_rng(seed))
    for value, ((low, high),) in envelope(graph, reference.inputs, conformance).items():
        found = outputs[value.name][..., None]
        assert np.where(low <= high, (low <= found) & (found <= high), (low <= found) | (found <= high)).all()


def test_a_threshold_may_flip_only_next_to_its_value():
    reference, blurred = reference_of("threshold(box3x3(src), value=120)"), boxes(1).outputs["src"]
    for level, ok in ((120, True), (121, True), (119, False), (122, False)):
        flipped = np.where(blurred == level, ~reference.outputs["output"], reference.outputs["output"])
        assert reference.compare({"output": flipped}).ok == ok


def test_phase_is_compared_round_the_circle():
    reference = reference_of("phase(x, y)", inputs={"x": "S16", "y": "S16"})
    exact = reference.outputs["output"]
    comparison = reference.compare({"output": exact - np.uint8(1)})
    assert (exact == 0).any()
    assert (comparison.ok, comparison.error) == (True, 1)
    assert not reference.compare({"output": exact - np.uint8(2)}).ok


@pytest.mark.parametrize("depth", [1, 4, 64])
def test_no_depth_lets_a_wrong_image_pass(depth):
    reference = boxes(depth)
    exact, source = reference.outputs["src"], reference.inputs["src"]
    blank = np.full_like(exact, exact.mean())
    for wrong in (blank, np.zeros_like(exact), source, exact[::-1]):
        assert not reference.compare({"src": wrong}).ok


def test_a_flat_result_must_be_at_its_level():
    reference = reference_of("for i in range(99):\n  src = box3x3(src)", sizes={"width": 8, "height": 8})
    flat = reference.outputs["src"]
    assert reference.compare({"src": flat + np.uint8(1)}).ok
    assert "everywhere" in reference.compare({"src": flat + np.uint8(5)}).message


def test_a_missing_node_is_caught_and_rounding_to_nearest_is_not():
    reference = boxes(4)
    assert not reference.compare(boxes(3).outputs).ok
    assert reference.compare({"src": reference.outputs["src"] + np.uint8(2)}).ok


def test_only_the_valid_region_counts():
    reference = reference_of("gaussian3x3(gaussian3x3(src))", "undefined")
    output = reference.outputs["output"].copy()
    output[:2] = output[:, -2:] = 0
    assert reference.compare({"output": output}).compared == 156 * 116
    output[2, 5] += 1
    assert (
        "output is wrong in 1 of 18,096 values, first at row 2, column 5"
        in reference.compare({"output": output}).message
    )


def test_comparing_nothing_fails():
    reference = reference_of("box3x3(src)", "undefined", {"width": 2, "height": 2})
    assert "no valid pixel" in reference.compare(reference.outputs).message
    assert "missing" in reference.compare({}).message
    assert "int16" in reference.compare({"output": reference.outputs["output"].astype(np.int16)}).message


def test_outliers_may_not_be_a_strip_that_was_left_out():
    reference = reference_of("out = scale_image(src, factor=2)")
    exact = reference.outputs["out"]

    def passes(rows):
        spoilt = exact.copy()
        spoilt[rows] = ~spoilt[rows]
        return reference.compare({"out": spoilt}).ok

    assert [passes([0, 50, 100, 150]), passes([50, 51, 52, 53])] == [True, False]
