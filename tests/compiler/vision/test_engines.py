"""Every engine against the reference, and the life of an instance."""

import sys
import threading
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from random_graphs import BORDERS, graph_spec, named_outputs, noise, random_calls, spec_of

from specc.compiler import OperandError, compile_spec
from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engine import Unsupported, Way
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.comparison import Reference
from specc.compiler.vision.lowering import lower
from specc.compiler.vision.schedule import MAX_DEPTH, schedule

SIZES = {"width": 67, "height": 23}
CHAIN = "erode3x3(median3x3(box3x3(gaussian3x3(src))))"
EDGES = """
gx, gy = sobel3x3(gaussian3x3(src))
edges = threshold(convert_depth(magnitude(gx, gy), to="U8"), value=100)
angle = phase(gx, gy)
"""


def run(spec, engine, sizes=SIZES, seed=0, **options):
    compiled = compile_spec(spec, engine, sizes=sizes, **options)
    reference = Reference(compiled.graph, noise(compiled.graph, seed))
    outputs = named_outputs(compiled, compiled.positive, reference.inputs)
    return compiled.engine, reference, {name: compiled.engine.to_host(array) for name, array in outputs.items()}


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(
    ("width", "height"), [(1, 1), (1, 9), (2, 2), (7, 1), (33, 7), (65, 20), (131, 41), (1001, 403)]
)
def test_halide_matches_the_reference_bit_for_bit(width, height, border):
    seed = width + height + BORDERS.index(border)
    _, reference, outputs = run(
        spec_of(random_calls(seed, 9), border), "halide", {"width": width, "height": height}, seed
    )
    for name, exact in reference.outputs.items():
        np.testing.assert_array_equal(outputs[name], exact, strict=True)


@pytest.mark.parametrize("engine", ["opencv", "jax", "jax:eager", "torch:eager"])
@pytest.mark.parametrize("seed", range(3))
def test_other_engines_keep_within_their_tolerance(engine, seed):
    calls = random_calls(seed, 10, formulas=engine != "opencv")
    engine, reference, outputs = run(spec_of(calls, BORDERS[seed]), engine, seed=seed)
    comparison = reference.compare(outputs, engine.tolerance)
    assert comparison.ok, comparison.message


def test_each_opencv_kernel_keeps_within_its_tolerance():
    skipped = 0
    for seed in range(200):
        try:
            engine, reference, outputs = run(
                spec_of(random_calls(seed, 1, False), BORDERS[seed % 3]), "opencv", seed=seed
            )
        except Unsupported:
            skipped += 1
            continue
        comparison = reference.compare(outputs, engine.tolerance)
        assert comparison.error <= 1, (seed, comparison)
        assert " is wrong in " not in (comparison.message or ""), (seed, comparison)
    assert skipped < 10


def test_torch_compiles_the_whole_graph():
    _, reference, outputs = run(graph_spec("box3x3(not_(src))", border="replicate"), "torch")
    np.testing.assert_array_equal(outputs["output"], reference.outputs["output"])


def test_cupy_source_fuses_pointwise_nodes_into_their_stencil(monkeypatch):
    """NumPy stands in for CuPy, so this checks the source's arithmetic and not CuPy."""
    fused = []
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(**vars(np), fuse=lambda: lambda f: fused.append(f) or f))
    graph = graph_at(graph_spec(EDGES, border="replicate", outputs=["edges"]), SIZES)
    namespace, reference = {}, Reference(graph, noise(graph))
    exec(get_engine("cupy").source(graph, Way.FUSED), namespace)
    np.testing.assert_array_equal(namespace["graph"](reference.inputs["src"])[0], reference.outputs["edges"])
    assert len(fused) == 2


@pytest.mark.gpu
@pytest.mark.parametrize("seed", range(6))
def test_cupy_keeps_within_its_tolerance(seed):
    if not pytest.importorskip("cupy").cuda.is_available():
        pytest.skip("no GPU")
    engine, reference, outputs = run(spec_of(random_calls(seed, 8), BORDERS[seed % 3]), "cupy", seed=seed)
    assert reference.compare(outputs, engine.tolerance).ok


@pytest.mark.parametrize(
    ("name", "way"), [*(("halide", way) for way in Way), ("jax", Way.REAL), ("opencv", Way.IMMEDIATE)]
)
def test_an_instance_follows_new_input(name, way):
    graph, engine = graph_at(graph_spec(EDGES, outputs=["edges", "angle"]), SIZES), get_engine(name)
    with engine.create(graph, way) as instance:
        instance.verify()
        results = []
        for seed in (0, 1):
            instance.write(noise(graph, seed))
            instance.process()
            results.append(instance.read())
        seconds = instance.node_seconds()
    assert seconds is None if way in (Way.FUSED, Way.REAL) else len(seconds) == len(graph.nodes)
    first, second = (Reference(graph, noise(graph, seed)) for seed in (0, 1))
    assert first.compare(results[0], engine.tolerance).ok
    assert second.compare(results[1], engine.tolerance).ok
    assert not second.compare(results[0], engine.tolerance).ok


def test_a_scheduled_graph_runs_while_python_does():
    graph = graph_at(graph_spec(CHAIN, border="replicate"), {"width": 1920, "height": 1080}).chained(16)
    inputs, interval = noise(graph), sys.getswitchinterval()
    with get_engine("halide").create(graph, Way.FUSED) as instance:
        instance.verify()
        instance.write(inputs)
        instance.process()
        expected, process, started, state = instance.read(), instance.process, threading.Event(), []

        def watched():
            started.set()
            process()
            state.append("finished")

        instance.process, overlaps = watched, 0
        # With no forced switches, this thread runs again before the other ends only if Halide lets go of the GIL.
        sys.setswitchinterval(1000)
        try:
            for _ in range(20):
                started.clear()
                state.clear()
                instance.schedule()
                started.wait()
                overlaps += not state
                instance.wait()
        finally:
            sys.setswitchinterval(interval)
        assert overlaps
        np.testing.assert_equal(instance.read(), expected)


def test_256_nodes_run_in_groups_of_bounded_depth():
    spec = graph_spec("for i in range(128):\n  src = gaussian3x3(not_(median3x3(src)))", border="constant")
    _, reference, outputs = run(spec, "halide")
    np.testing.assert_equal(outputs, reference.outputs)
    assert [len(group.stages) for group in schedule(lower(reference.graph))] == [MAX_DEPTH] * (256 // MAX_DEPTH)


def test_a_fused_chain_allocates_only_its_output():
    compiled = compile_spec(graph_spec(CHAIN), "halide", sizes={"width": 2000, "height": 2000})
    image = noise(compiled.graph)["src"]
    tracemalloc.start()
    compiled.positive(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.9 * image.size


def test_what_an_engine_lacks_is_said():
    own = graph_spec("dim(src)", kernels={"dim": {"inputs": ["p"], "output": "U8", "formula": "p // 2"}})
    with pytest.raises(Unsupported, match="OpenCV has no equivalent of dim"):
        compile_spec(own, "opencv")
    with pytest.raises(Unsupported, match="numpy has no graphs"):
        get_engine("numpy").create(graph_at(own), Way.FUSED)
    with pytest.raises(ValueError, match="no engine 'tensorflow' for graphs; choose from halide"):
        compile_spec(own, "tensorflow")


@pytest.mark.parametrize("engine", ["halide", "numpy", "opencv"])
def test_callables_take_any_memory_order_and_change_nothing(engine):
    compiled = compile_spec(graph_spec("abs_diff(median3x3(src), src)", border="replicate"), engine, sizes=SIZES)
    inputs = noise(compiled.graph)
    image, expected = inputs["src"], Reference(compiled.graph, inputs).outputs["output"]
    frozen = np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape)
    for function in (compiled.positive, compiled.negative, compiled.written):
        for view in (
            np.asfortranarray(image),
            image[::-1, ::-1].copy()[::-1, ::-1],
            image.repeat(2, 1)[:, ::2],
            frozen,
        ):
            result = function(src=view)
            function(np.zeros_like(image))
            np.testing.assert_array_equal(result, expected)
            np.testing.assert_array_equal(view, frozen)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"src": np.zeros((67, 23), np.uint8)}, r"input src must have shape \(23, 67\), not \(67, 23\)"),
        ({"src": np.zeros((23, 67), np.int16)}, "input src must have dtype uint8, not int16"),
        ({"src": [[0]]}, "input src must be an array, not list"),
        ({"source": None}, "there is no input source; the inputs are src"),
        ({}, "input src .* is missing"),
    ],
)
def test_callables_refuse_wrong_arguments_by_name(arguments, message):
    with pytest.raises(OperandError, match=message):
        compile_spec(graph_spec(CHAIN), "numpy", sizes=SIZES).positive(**arguments)


@pytest.mark.parametrize("program", ["magnitude(s, s)", "convert_depth(s, to='U8')"])
def test_opencv_does_not_take_one_pixel_for_a_number(program):
    compiled = compile_spec(graph_spec(program, {"s": "S16"}), "opencv", sizes={"width": 1, "height": 1})
    assert compiled.positive(np.array([[100]], np.int16)).item() == (141 if "magnitude" in program else 100)


@pytest.mark.parametrize("channel", "RB")
def test_halide_leaves_out_a_plane_that_the_extracted_channel_does_not_need(channel):
    program = f"channel_extract(color_convert(color_convert(src, to='IYUV'), to='RGB'), channel='{channel}')"
    _, reference, outputs = run(graph_spec(program, {"src": "RGB"}), "halide", {"width": 34, "height": 6})
    np.testing.assert_array_equal(outputs["output"], reference.outputs["output"])


def test_openvx_lacks_a_statistic_of_a_warps_undefined_pixels():
    def lacks(program, border):
        return get_engine("openvx").lacks(graph_at(graph_spec(program, border=border), SIZES))

    blurred = "box3x3(warp_affine(src, matrix=[[1, 0], [0, 1], [3, 2]]))"
    assert "would count undefined pixels" in lacks(f"histogram({blurred})", "undefined")
    assert lacks(f"histogram({blurred})", "constant") is lacks(blurred, "undefined") is None


def test_a_pyramid_of_one_level_is_a_tuple_too():
    inputs = {"details": {"format": "PYRAMID_S16", "shape": [1, 12, 16]}, "lowest": {"format": "U8", "shape": [6, 8]}}
    spec = {"kind": "graph", "name": "t", "inputs": inputs, "graph": "laplacian_reconstruct(details, lowest)"}
    compiled = compile_spec(spec, framework="numpy")
    found = compiled.positive((np.full((12, 16), 7, np.int16),), np.zeros((6, 8), np.uint8))
    np.testing.assert_array_equal(found, np.full((12, 16), 7))


@pytest.mark.parametrize("engine", ["halide", "numpy"])
@pytest.mark.parametrize("holds", [0, 1])
def test_a_distribution_is_copied_and_selected(engine, holds):
    spec = graph_spec("copy(select(c, histogram(a), histogram(b)))", {"c": "BOOL", "a": "U8", "b": "U8"})
    a, b = np.random.default_rng(0).integers(0, 256, (2, 9, 20), np.uint8)
    found = compile_spec(spec, engine, sizes={"width": 20, "height": 9}).positive(np.array(holds, np.int32), a, b)
    np.testing.assert_array_equal(found, np.bincount((a if holds else b).ravel(), minlength=256))
