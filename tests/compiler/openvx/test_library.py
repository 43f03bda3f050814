"""The openvx engine, on the library that SPECC_OPENVX_LIB names."""

from dataclasses import replace

import numpy as np
import pytest
from openvx_cases import CASES, case_graph, needs_library, outputs_of, seeded_inputs

from specc.compiler import compile_spec
from specc.compiler.targets import FrameworkUnavailable
from specc.compiler.targets.engine import Unsupported, Way
from specc.compiler.targets.engines import get_engine
from specc.compiler.targets.openvx.library import CallFailed
from specc.compiler.vision.comparison import Reference

EDGES = "gx, gy = sobel3x3(gaussian3x3(a))\nthreshold(convert_depth(magnitude(gx, gy), to='U8'), value=100)"


@pytest.fixture
def engine():
    """Whatever a test does, the library must be left with the objects that it began with."""
    made = get_engine("openvx")
    before = made.context().live_objects()
    yield made
    assert made.context().live_objects() == before


def with_function(graph, function):
    (node,) = graph.nodes
    return replace(graph, nodes=(replace(node, kernel=replace(node.kernel, vx_function=function)),))


def test_a_file_that_is_no_library_is_named(tmp_path):
    (path := tmp_path / "libopenvx.so").write_text("not a library")
    with pytest.raises(FrameworkUnavailable, match=r"cannot be loaded.*libopenvx\.so"):
        get_engine("openvx", library=path).context()


def test_another_library_is_refused():
    with pytest.raises(FrameworkUnavailable, match="has no vxCreateContext"):
        get_engine("openvx", library=np._core._multiarray_umath.__file__).context()


def test_without_a_library_the_error_says_how_to_name_one(monkeypatch):
    monkeypatch.delenv("SPECC_OPENVX_LIB", raising=False)
    with pytest.raises(FrameworkUnavailable, match="--openvx-lib or SPECC_OPENVX_LIB"):
        get_engine("openvx").context()


@needs_library
@pytest.mark.parametrize("way", [Way.FUSED, Way.IMMEDIATE])
@pytest.mark.parametrize(("call", "border"), CASES)
def test_each_kernel_is_bound_with_its_arguments_in_order(engine, call, border, way):
    if "AMD" in engine.versions()["openvx"] and (border != "undefined" or "true_value" in call):
        pytest.skip("AMD's library accepts borders and a threshold's output values, and ignores them")
    graph = case_graph(call, border, 64, 16)
    inputs = seeded_inputs(graph)
    try:
        outputs = outputs_of(engine, graph, inputs, way)
    except Unsupported as reason:
        pytest.skip(str(reason))
    assert Reference(graph, inputs).compare(outputs).message is None


@needs_library
@pytest.mark.parametrize("way", Way)
def test_a_graph_runs_in_every_way_on_padded_rows(engine, way):
    graph = case_graph("erode3x3(median3x3(box3x3(gaussian3x3(a))))", "undefined", 50, 21)
    inputs = seeded_inputs(graph)
    assert Reference(graph, inputs).compare(outputs_of(engine, graph, inputs, way)).message is None


@needs_library
def test_compile_spec_takes_and_gives_numpy_arrays():
    spec = {"kind": "graph", "name": "open", "inputs": {"src": "U8"}, "graph": "dilate3x3(erode3x3(src))"}
    sizes, image = {"width": 64, "height": 16}, np.random.default_rng(0).integers(0, 256, (16, 64), "uint8")
    found, exact = (compile_spec(spec, framework=name, sizes=sizes).positive(src=image) for name in ("openvx", "numpy"))
    assert np.array_equal(found[2:-2, 2:-2], exact[2:-2, 2:-2])


@needs_library
def test_counters_give_a_time_for_each_node(engine):
    graph = case_graph(EDGES, "undefined", 64, 16)
    with engine.create(graph, Way.NODES) as instance:
        instance.verify()
        seconds = instance.node_seconds()
    assert len(seconds) == len(graph.nodes) == 5
    assert min(seconds) > 0


@needs_library
@pytest.mark.parametrize(("way", "function"), [(Way.FUSED, "vxSharpenNode"), (Way.IMMEDIATE, "vxuSharpen")])
def test_a_missing_kernel_is_unsupported_by_name(engine, way, function):
    with pytest.raises(Unsupported, match=f"the library has no {function}$"):
        engine.create(with_function(case_graph("not_(a)", "undefined"), "vxSharpenNode"), way)


@needs_library
def test_a_failed_call_names_the_function_and_the_status(engine):
    graph = with_function(case_graph("magnitude(s, t)", "undefined"), "vxAndNode")
    with pytest.raises(CallFailed, match=r"vxVerifyGraph returned VX_ERROR_\w+"):
        outputs_of(engine, graph, seeded_inputs(graph))
