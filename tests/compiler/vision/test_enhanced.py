"""The enhanced vision and tensor kernels, against outputs recorded from the Khronos sample and plain evaluations."""

from pathlib import Path

import numpy as np
import pytest
from enhanced_cases import CALLS, EVERY_CALL, INPUTS, RECORDING, graph_of, key
from numpy.lib.stride_tricks import sliding_window_view
from openvx_cases import needs_library, outputs_of

from specc.compiler.compiled_graph import check_graph, graph_at
from specc.compiler.host import hog, lines, products
from specc.compiler.targets.engine import Unsupported
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.comparison import Reference
from specc.compiler.vision.graph import by_name, flat
from specc.runtime.experiments.graph.inputs import paint_inputs
from specc.schema import SpecError
from specc.schema.graph_inputs import NUMBER_FORMATS


@pytest.fixture(scope="module")
def recorded():
    with np.load(RECORDING) as arrays:
        return dict(arrays)


@pytest.fixture(scope="module")
def inputs(recorded):
    return {name: recorded[name] for name in INPUTS}


def engine_named(name):
    engine = get_engine(*name.split(":"))
    if not engine.installed():
        pytest.skip(f"{name} is not installed")
    return engine


def assert_agrees(engine, graph, inputs):
    comparison = Reference(graph, inputs).compare(outputs_of(engine, graph, inputs), engine.tolerance)
    assert comparison.ok, comparison.message


@pytest.mark.parametrize("call", EVERY_CALL, ids=lambda call: call[:70])
def test_the_definition_gives_what_the_khronos_sample_gave(call, recorded, inputs):
    graph = graph_of(call)
    exact = Reference(graph, inputs).outputs
    regions = [region for value in graph.outputs for region in value.valid]
    for index, (plane, region) in enumerate(zip(flat(graph.outputs, exact), regions, strict=True)):
        inside = region.slices if plane.ndim == 2 else ...
        np.testing.assert_array_equal(plane[inside], recorded[key(call, index)][inside], strict=True)


@pytest.mark.parametrize("name", ["halide", "jax:jit", "torch:eager"])
def test_an_engine_gives_the_definition(name, inputs):
    engine = engine_named(name)
    served = [call for call in EVERY_CALL if not engine.lacks(graph_of(call))]
    assert served == EVERY_CALL or name == "jax:jit"
    assert_agrees(engine, graph_of(*served), inputs)


@pytest.mark.parametrize("border", ["replicate", "constant"])
def test_halide_gives_the_definition_at_the_border(border, inputs):
    calls = CALLS["neighbours"][3], CALLS["neighbours"][-1], CALLS["bilateral"][0], "tensor_add(q, row)"
    assert_agrees(engine_named("halide"), graph_of(*calls, border=border), inputs)


def test_opencv_keeps_within_its_tolerance(inputs):
    engine = engine_named("opencv")
    graphs = [graph_of(call) for call in EVERY_CALL] + [graph_of(CALLS["bilateral"][0], border="constant")]
    served = [graph for graph in graphs if not engine.lacks(graph)]
    assert len({graph.nodes[0].kernel.name for graph in served}) == 11
    for graph in served:
        assert_agrees(engine, graph, inputs)


@needs_library
@pytest.mark.parametrize("group", CALLS)
def test_a_library_conforms(group, inputs):
    try:
        assert_agrees(get_engine("openvx"), graph_of(*CALLS[group]), inputs)
    except Unsupported as reason:
        pytest.skip(str(reason))


@pytest.mark.parametrize(
    "call",
    [call for call in EVERY_CALL if not call.startswith(("copy", "select", "scalar"))],
    ids=lambda call: call[:70],
)
def test_a_blank_or_a_copy_of_the_input_fails_the_check(call, inputs):
    graph = graph_of(call)
    reference, source = Reference(graph, inputs), inputs[graph.nodes[0].inputs[0].name]
    exact = flat(graph.outputs, reference.outputs)
    for filling in (np.zeros(1), source):
        forged = [np.resize(filling, plane.shape).astype(plane.dtype) for plane in exact]
        # A conversion to the same format is a copy.
        assert not reference.compare(by_name(graph.outputs, forged)).ok or np.array_equal(source, exact[0])


def evaluated(declared, program, width=8, height=8, **given):
    spec = {"kind": "graph", "name": "case", "inputs": declared, "graph": program}
    graph = graph_at(spec, {"width": width, "height": height})
    inputs = paint_inputs(graph, {}, 3, 0) | given
    return inputs, *Reference(graph, inputs).outputs.values()


def test_without_magnitudes_a_hog_block_is_divided_by_its_own_length():
    declared = {"image": "U8", "bins": {"format": "TENSOR_Q78", "shape": [9, 2, 2], "values": [0, 900]}}
    program = "hog_features(image, bins, window_width=16, window_height=16)"
    inputs, features = evaluated(declared, program, 16, 16)
    clipped = np.minimum(inputs["bins"].ravel() / np.linalg.norm(inputs["bins"].ravel() / 1), 0.2)
    # It is held in Q7.8 in between.
    clipped = np.trunc(clipped * 256)
    np.testing.assert_array_equal(features.ravel(), np.trunc(clipped / np.linalg.norm(clipped) * 256))
    with pytest.raises(SpecError, match="bins must be int16 tensor 9×3×3"):
        evaluated(declared, program, 24, 24)


def test_a_template_is_matched_exactly_across_tiles():
    declared = {"image": "U8", "template": {"format": "U8", "shape": [3, 6]}}
    inputs, scores = evaluated(declared, "match_template(image, template, method='l2')", 530, 270)
    differences = sliding_window_view(inputs["image"].astype(int), (3, 6)) - inputs["template"]
    np.testing.assert_array_equal(scores, np.minimum((differences**2).sum((2, 3)) // 18, 32767))


@pytest.mark.parametrize(
    ("shape", "width", "height", "program"),
    [
        ([5, 7], 77, 150, "match_template(image, template, method='ccorr_norm')"),
        ([48, 48], 79, 55, "match_template(image, template, method='l2')"),
        ([67, 131], 1, 1, "tensor_transpose(bytes)"),
        ([131, 67], 1, 1, "tensor_transpose(fixed)"),
    ],
)
def test_the_schedules_for_larger_sizes_give_the_definition(shape, width, height, program):
    formats = {"template": "U8", "bytes": "TENSOR_U8", "fixed": "TENSOR_Q78"}
    declared = {"image": "U8"} | {name: {"format": format, "shape": shape} for name, format in formats.items()}
    spec = {"kind": "graph", "name": "case", "inputs": declared, "graph": program}
    graph = graph_at(spec, {"width": width, "height": height})
    assert_agrees(engine_named("halide"), graph, paint_inputs(graph, {}, 5, 0))


def test_lines_found_in_another_order_pass_and_those_of_another_scene_fail(monkeypatch):
    spec = check_graph(Path(__file__).parents[3] / "specs/openvx/kernels/hough_lines_p.yaml")
    graph = graph_at(spec, {"width": 320, "height": 240})
    scene, other = (paint_inputs(graph, spec.inputs, 0, frame) for frame in (0, 1))
    with monkeypatch.context() as patch:
        patch.setattr(lines, "_visiting_order", np.random.default_rng(1).permutation)
        reordered = Reference(graph, scene).outputs
    reference = Reference(graph, scene)
    assert not np.array_equal(reordered["lines"][0], reference.outputs["lines"][0])
    assert reference.compare(reordered).ok
    assert not reference.compare(Reference(graph, other).outputs).ok


def test_a_perfect_match_saturates_and_a_black_window_scores_nothing():
    image = np.zeros((8, 8), np.uint8)
    image[4:6, 5:7] = template = np.array([[9, 200], [31, 4]], np.uint8)
    declared = {"image": "U8", "template": {"format": "U8", "shape": [2, 2]}}
    _, scores = evaluated(
        declared, "match_template(image, template, method='ccorr_norm')", image=image, template=template
    )
    assert (scores[4, 5], scores[0, 0]) == (32767, 0)


def test_cells_are_counted_alike_without_numba(inputs):
    table, (compiled, plain) = np.empty((511, 511, 2), np.int16), np.empty((2, 4, 13, 9), np.int16)
    hog.ballots(table, 15, 9)
    hog._count(inputs["a"], table, 5, 3, compiled)
    hog._count_at_once(inputs["a"], table, 5, 3, plain)
    assert plain.any()
    np.testing.assert_array_equal(compiled, plain)


def test_lines_are_found_only_at_the_angles_asked_for(inputs):
    program = "hough_lines_p(drawing, threshold=8, line_length=10, line_gap=1, theta_min=1.5, theta_max=1.6)"
    _, (table, length), count = evaluated({"drawing": "U8"}, program, 40, 24, drawing=inputs["drawing"])
    assert (table[:length].tolist(), count) == ([[2, 3, 29, 3]], 1)


def test_inputs_have_their_declared_shape_and_values():
    declared = {"t": {"format": "tensor_s8", "shape": [2, "height/4", "width"], "values": [-3, 2]}}
    inputs, _ = evaluated(declared, "copy(t)", 50, 9)
    assert (inputs["t"].shape, inputs["t"].dtype, set(inputs["t"].flat)) == ((2, 2, 50), "int8", set(range(-3, 3)))


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"format": "U8", "shape": [4]}, "its height and its width"),
        ({"format": "TENSOR_U8", "shape": [4, "depth"]}, "is not an extent"),
        ({"format": "TENSOR_U8", "shape": [0]}, "is not an extent"),
        ({"format": "TENSOR_U8", "shape": ["width/9"]}, r"the shape of t is \[0\]"),
        ({"format": "TENSOR_U8", "shape": [2] * 7}, "at most 6 dimensions"),
        ({"format": "TENSOR_U8", "values": [0, 256]}, "from 0 to 255"),
        ({"format": "U8", "values": [0, 1]}, "takes `values`"),
        ({"format": "BOOL", "shape": [1]}, "has no shape"),
    ],
)
def test_a_bad_declaration_is_refused(declared, message):
    with pytest.raises(SpecError, match=message):
        evaluated({"t": declared}, "copy(t)")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("select(yes, a, s)", "must be alike"),
        ("select(m, a, b)", "condition must be boolean"),
        ("scalar_operation(f, n, operation='modulus')", "a is a float"),
        ("scalar_operation(yes, n, operation='and')", "b is a scalar"),
        ("lbp(a, format='mlbp')", "5×5"),
        ("non_max_suppression(a, win_size=4)", "must be odd"),
        ("non_max_suppression(a, patch)", "one size"),
        ("match_template(patch, a, method='l2')", "must fit in the image"),
        ("tensor_add(q, u)", "a holds int16 and b uint8"),
        ("tensor_add(row, q)", "a has the shape"),
        ("tensor_transpose(x, dimension2=2)", "must be below 2"),
        ("tensor_table_lookup(i, table=[1])", "no tables"),
        ("tensor_matrix_multiply(x, x)", "6 ≠ 4"),
        ("tensor_matrix_multiply(x, y, x)", "the product is 4×3"),
        ("bilateral_filter(q, sigma_space=1, sigma_values=1)", "up to 3 channels"),
        ("hog_cells(box3x3(a))", "leaves the edges of image undefined"),
        ("hog_features(a, magnitudes, bins)", "magnitudes must be int16 tensor 3×5"),
        ("hog_features(a, magnitudes, bins, cell_width=4, cell_height=4, num_bins=6)", "does not fit"),
        ("hough_lines_p(a, threshold=1, line_length=1, line_gap=1, theta_min=2, theta_max=1)", "no multiple"),
    ],
)
def test_a_misuse_is_refused(call, message):
    with pytest.raises(SpecError, match=message):
        graph_of(call)


@pytest.mark.parametrize("channels", [1, 2, 3])
def test_the_bilateral_filter_weighs_a_pixels_channels_together(channels):
    declared = {"t": {"format": "TENSOR_U8", "shape": ["height", "width", channels], "values": [90, 140]}}
    spec = {"kind": "graph", "name": "case", "inputs": declared, "border": "replicate"}
    graph = graph_at(spec | {"graph": "bilateral_filter(t, sigma_space=3, sigma_values=20)"}, {"width": 9, "height": 7})
    inputs = paint_inputs(graph, {}, 3, 0)
    windows = sliding_window_view(np.pad(inputs["t"] / 1, ((2, 2), (2, 2), (0, 0)), "edge"), (5, 5), (0, 1))
    apart, far = np.abs(windows - windows[..., 2:3, 2:3]).sum(2, keepdims=True), np.hypot(*np.mgrid[-2:3, -2:3])
    weights = np.exp(-(apart**2) / 800 - far**2 / 18) * (far <= 2)
    wanted = (windows * weights).sum((3, 4)) / weights.sum((3, 4))
    assert np.abs(Reference(graph, inputs).outputs["output"] - wanted).max() < 0.501
    for engine in map(engine_named, ("halide", "opencv")):
        if not engine.lacks(graph):
            assert_agrees(engine, graph, inputs)


@pytest.mark.parametrize(
    ("formats", "values", "operation", "to", "wanted"),
    [
        (("FLOAT32", "INT8"), (-300.5, 100), "multiply", "INT8", -128),
        (("FLOAT32", "INT8"), (-300.5, 100), "divide", "INT8", -3),
        (("INT16", "UINT8"), (-300, 100), "add", "UINT8", 56),
        (("SIZE", "UINT32"), (2**60, 3), "add", "SIZE", 2**60 + 3),
    ],
)
def test_a_scalar_saturates_from_a_float_and_wraps_from_an_integer(formats, values, operation, to, wanted):
    given = {
        name: np.array(value, NUMBER_FORMATS[each].dtype)
        for name, each, value in zip("ab", formats, values, strict=True)
    }
    program = f"scalar_operation(a, b, operation='{operation}', to='{to}')"
    assert evaluated(dict(zip("ab", formats, strict=True)), program, **given)[1] == wanted


@pytest.mark.parametrize("by_bits", [False, True])
def test_template_distances_are_the_same_without_numba(by_bits, inputs):
    sums = np.empty((2, 20, 34), np.uint32)
    for function, own in zip((products.template_distances, products._distances_by_planes), sums, strict=True):
        function(inputs["a"], inputs["patch"], own, by_bits)
    np.testing.assert_array_equal(*sums)
