"""The engines against outputs recorded from the Khronos sample implementation, which share no code with them."""

import numpy as np
import pytest
from openvx_cases import CASES, RECORDING, case_graph, outputs_of, recording_key

from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.comparison import conformance


@pytest.fixture(scope="module")
def recording():
    with np.load(RECORDING) as arrays:
        return dict(arrays)


@pytest.mark.parametrize("name", ["numpy", "opencv", "halide"])
@pytest.mark.parametrize(("call", "border"), CASES)
def test_an_engine_is_within_conformance_of_the_khronos_sample(recording, name, call, border):
    engine, graph = get_engine(name), case_graph(call, border)
    if not engine.installed():
        pytest.skip(f"{name} is not installed")
    if reason := engine.lacks(graph):
        pytest.skip(reason)
    (node,) = graph.nodes
    tolerance = conformance(node)
    # The others are exact. OpenCV's own rounding comes on top of the library's.
    allowed = tolerance.levels + (engine.tolerance(node).levels if name == "opencv" else 0)
    outputs = outputs_of(engine, graph, {value.name: recording[value.name] for value in graph.inputs})
    for index, value in enumerate(graph.outputs):
        found, recorded = outputs[value.name], recording[recording_key(call, border, index)]
        assert found.dtype == recorded.dtype
        distance = np.abs(found.astype(np.int64) - recorded)[value.valid[0].slices]
        if tolerance.circular:
            distance = np.minimum(distance, 2 ** (8 * found.itemsize) - distance)
        assert distance.max() <= allowed
