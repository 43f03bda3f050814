"""Statistics, edges, corners and flow: against the Khronos sample's recorded outputs, and against plain evaluation."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from feature_cases import MOTION, OUTPUTS, feature_graph, recorded, textures
from openvx_cases import needs_library, outputs_of
from random_graphs import graph_spec, noise

from specc.compiler.compiled_graph import graph_at
from specc.compiler.host.matching import rows
from specc.compiler.targets.engine import Unsupported, Way
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.comparison import Reference
from specc.compiler.vision.graph import flat
from specc.schema import SpecError

PIPELINES = sorted((Path(__file__).parents[3] / "specs" / "openvx" / "pipelines").glob("*.yaml"))


@pytest.fixture(scope="module")
def reference():
    return Reference(feature_graph(), recorded()[0])


def installed(name):
    if not (engine := get_engine(name)).installed():
        pytest.skip(f"{name} is not installed")
    return engine


def test_the_khronos_sample_agrees_with_the_definitions(reference):
    outputs = recorded()[1]
    assert reference.compare(outputs).message is None
    for name in ("equalized", "mean", "deviation", "fast", "least_at"):
        np.testing.assert_equal(outputs[name], reference.outputs[name])
    assert min(outputs["harris_count"], outputs["fast_count"], outputs["all_count"], outputs["least_count"]) > 20


@pytest.mark.parametrize("name", ["halide", "opencv", "torch:eager"])
def test_engines_agree_with_the_reference(reference, name):
    engine = installed(name)
    outputs = outputs_of(engine, reference.graph, reference.inputs)
    assert reference.compare(outputs, engine.tolerance).message is None
    # OpenCV traces through the undefined pixels too, as if the border were replicated.
    traced = Reference(feature_graph(border="replicate"), reference.inputs) if name == "opencv" else reference
    np.testing.assert_equal(outputs["edges"], traced.outputs["edges"])


@needs_library
@pytest.mark.parametrize("way", [Way.FUSED, Way.IMMEDIATE])
def test_a_library_agrees_with_the_reference(reference, way):
    assert reference.compare(outputs_of(get_engine("openvx"), reference.graph, reference.inputs, way)).message is None


def test_the_results_are_the_same_without_numba(reference, tmp_path):
    script = """
import sys
sys.modules["numba"] = None
from feature_cases import *
graph = feature_graph()
np.savez(sys.argv[1], *flat(graph.outputs, outputs_of(get_engine("numpy"), graph, recorded()[0])))
"""
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "plain"], check=True, cwd=Path(__file__).parents[2] / "support"
    )
    with np.load(tmp_path / "plain.npz") as arrays:
        np.testing.assert_equal(list(arrays.values()), flat(reference.graph.outputs, reference.outputs))


@pytest.mark.parametrize("name", [name for name in OUTPUTS if name not in ("least", "most", "points")])
def test_the_answer_for_other_images_fails(reference, name):
    a = textures(seed=4)["a"] // 2
    other = Reference(reference.graph, {"a": a, "b": a}).outputs
    assert reference.compare(reference.outputs | {name: other[name]}).message.startswith(name)


def test_copies_blanks_and_shifts_fail(reference):
    exact, image = reference.outputs, reference.inputs["a"]
    table, length = exact["harris"]
    moved = table.copy()
    moved[:, 0] += 1
    wrongs = [
        ("equalized", image),
        ("sums", image.astype(np.uint32)),
        *(("edges", each) for each in (image, image * 0, image | 255, np.roll(exact["edges"], (1, 1), (0, 1)))),
        *(("harris", each) for each in ((moved, length), (table, length // 2), (table[[0] * len(table)], length))),
        ("fast", (exact["fast"][0], exact["fast"][1] - 1)),
        ("tracked", exact["points"]),
    ]
    for name, wrong in wrongs:
        assert reference.compare(exact | {name: wrong}).message.startswith(name)


def test_a_full_list_may_hold_any_of_the_corners(reference):
    program = "few, count = harris_corners(a, strength_thresh=0.0001, block_size=5, min_distance=3, capacity=999)"
    every = rows(Reference(feature_graph(program, ["few"]), reference.inputs).outputs["few"])
    assert reference.compare(reference.outputs | {"few": (every[-20:], np.int32(20))}).ok


@pytest.mark.parametrize("threshold", [0, 5])
def test_opencv_may_drop_tied_corners_and_no_others(threshold):
    program = f"fast, count = fast_corners(a, strength_thresh={threshold})"
    graph, engine = feature_graph(program, ["fast", "count"]), installed("opencv")
    reference = Reference(graph, {name: image // 4 for name, image in textures().items()})
    outputs = outputs_of(engine, graph, reference.inputs)
    assert outputs["count"] < 0.9 * reference.outputs["count"]
    assert reference.compare(outputs, engine.tolerance).message is None
    assert not reference.compare(outputs).ok
    table, length = outputs["fast"]
    assert not reference.compare(outputs | {"fast": (table, length - 1)}, engine.tolerance).ok


def test_no_edge_is_traced_through_an_undefined_pixel():
    """A weak edge runs down the image, and is strong only in the first row."""
    image = np.zeros((20, 30), np.uint8)
    image[:, 15:], image[0, 15:] = 20, 60
    program, inputs = "edges = canny_edge_detector(a, lower=40, upper=150)", {"a": image, "b": image}
    undefined, replicated = (
        Reference(feature_graph(program, ["edges"], 30, 20, border=border), inputs)
        for border in ("undefined", "replicate")
    )
    assert replicated.outputs["edges"][2:-2].any(1).all()
    assert not undefined.outputs["edges"].any()
    # OpenCV has no valid regions.
    assert undefined.compare(replicated.outputs).ok
    assert not undefined.compare(replicated.outputs, get_engine("halide").tolerance).ok


@pytest.mark.parametrize("columns", [[14], [14, 15], []])
def test_canny_may_keep_either_both_or_neither_of_two_equal_neighbours(columns):
    image = np.zeros((20, 30), np.uint8)
    image[:, 15:], image[:, 24], image[:, 25:] = 100, 150, 200
    graph = feature_graph("edges = canny_edge_detector(a, lower=40, upper=150)", ["edges"], 30, 20)
    reference, edges = Reference(graph, {"a": image, "b": image}), np.zeros_like(image)
    edges[:, columns] = 255
    assert not reference.compare({"edges": edges}).ok
    edges[:, 24] = 255
    assert reference.compare({"edges": edges}).ok
    assert reference.compare({"edges": edges}, get_engine("halide").tolerance).ok == (columns == [14])


@needs_library
@pytest.mark.parametrize("way", [Way.FUSED, Way.IMMEDIATE])
def test_a_library_is_not_asked_for_an_optional_output_that_nothing_reads(way):
    graph = feature_graph("x, y = sobel3x3(a)\nleast, most, p, q, r, s = min_max_loc(b)", ["y", "least"])
    with get_engine("openvx").create(graph, way) as instance:
        assert {value.name for value in instance.data} == {"a", "b", "y", "least", "most"}
    assert Reference(graph, textures()).compare(outputs_of(get_engine("openvx"), graph, textures(), way)).ok


HANDED_ON = """
least, most, least_at, most_at, least_count, most_count = min_max_loc(a, capacity=8)
harris, harris_count = harris_corners(a, strength_thresh=0.0002, capacity=400)
fast, fast_count = fast_corners(a, strength_thresh=25, capacity=400)
places = copy(least_at)
first = copy(select(scalar_operation(least, most, operation="less"), harris, fast))
second = select(scalar_operation(least, most, operation="greater"), harris, fast)
counts = copy(histogram(a, bins=7, offset=20, range=100))
"""


@pytest.fixture(scope="module")
def handed_on():
    return Reference(feature_graph(HANDED_ON, ["places", "first", "second", "harris_count", "counts"]), recorded()[0])


@pytest.mark.parametrize("name", ["halide", "torch:eager", pytest.param("openvx", marks=needs_library)])
def test_lists_are_copied_and_selected(reference, handed_on, name):
    engine = installed(name)
    try:
        outputs = outputs_of(engine, handed_on.graph, handed_on.inputs)
    except Unsupported as reason:
        pytest.skip(str(reason))
    assert handed_on.compare(outputs, engine.tolerance).message is None
    for copy, source in (("places", "least_at"), ("second", "fast"), ("counts", "some_counts")):
        np.testing.assert_equal(handed_on.outputs[copy], reference.outputs[source])


def test_a_copy_of_a_list_is_judged_as_its_source(handed_on):
    exact = handed_on.outputs
    for name, other in (("first", "second"), ("second", "first")):
        table, length = exact[name]
        backwards = np.concatenate([table[:length][::-1], table[length:]])
        assert handed_on.compare(exact | {name: (backwards, length)}).ok
        for wrong in (exact[other], (table, length // 2), (table * 0, length * 0)):
            assert handed_on.compare(exact | {name: wrong}).message.startswith(name)
    assert handed_on.compare(exact | {"harris_count": exact["harris_count"] + 1}).message.startswith("harris_count")


@pytest.mark.parametrize("source", ["canny_edge_detector(a, lower=30, upper=60)", "harris"])
def test_a_copy_must_equal_its_source(source):
    program = f"harris, count = harris_corners(a, strength_thresh=0.0002)\nsource = {source}\nsame = copy(source)"
    reference = Reference(feature_graph(program, ["source", "same"]), textures())
    first, *others = flat(reference.graph.outputs[1:], reference.outputs)
    # Either change is within the tolerance of the source itself.
    changed = (first, others[0] - 1) if others else first * (np.arange(first.shape[1]) % 9 > 0).astype(np.uint8)
    assert reference.compare({"source": changed, "same": changed}).ok == bool(others)
    assert reference.compare(reference.outputs | {"same": changed}).message.startswith("same")


def test_distributions_of_other_levels_cannot_be_selected_between():
    program = "least, most, p, q, r, s = min_max_loc(a)\nlow = scalar_operation(least, most, operation='less')\n"
    with pytest.raises(SpecError, match=r"range=16.*range=256.*must be alike"):
        feature_graph(program + "h = select(low, histogram(a, bins=16, range=16), histogram(a, bins=16))", ["h"])


def test_flow_finds_the_motion(reference):
    starts, ends = rows(reference.outputs["points"]), rows(reference.outputs["tracked"])
    assert ends[:, 5].all()
    assert np.all(ends[:, :2] - starts[:, :2] == MOTION, axis=1).mean() >= 0.9


def test_statistics_leave_out_undefined_pixels():
    program = """
gx, gy = sobel3x3(a)
least, most, least_at, most_at, least_count, most_count = min_max_loc(gx)
dark = erode3x3(a)
counts = histogram(dark)
mean, deviation = mean_std_dev(dark)
"""
    graph = feature_graph(program, ["gx", "dark", "least", "least_at", "counts", "mean", "deviation"], 21, 9)
    found = Reference(graph, noise(graph)).outputs
    gx, dark = found["gx"][1:-1, 1:-1], found["dark"][1:-1, 1:-1]
    assert found["least"] == gx.min()
    assert rows(found["least_at"]).tolist() == [(np.argwhere(gx == gx.min())[0, ::-1] + 1).tolist()]
    np.testing.assert_equal(found["counts"], np.bincount(dark.ravel(), minlength=256))
    np.testing.assert_allclose([found["mean"], found["deviation"]], [dark.mean(), dark.std()], rtol=1e-6)


@pytest.mark.parametrize(("width", "height", "border"), [(1, 1, "replicate"), (37, 11, "constant")])
def test_halide_is_exact_at_small_and_odd_sizes(width, height, border):
    outputs = ["counts", "equalized", "deviation", "most_at", "sums", "edges", "harris", "fast"]
    program = """
counts = histogram(a)
equalized = equalize_hist(a)
mean, deviation = mean_std_dev(a)
least, most, least_at, most_at, least_count, most_count = min_max_loc(a)
sums = integral_image(a)
edges = canny_edge_detector(a, lower=100, upper=600)
harris, count = harris_corners(a, strength_thresh=0)
fast, count = fast_corners(a, strength_thresh=9, nonmax_suppression=False)
"""
    graph = feature_graph(program, outputs, width, height, border=border)
    inputs = noise(graph)
    np.testing.assert_equal(outputs_of(installed("halide"), graph, inputs), Reference(graph, inputs).outputs)


def test_an_image_of_one_level_is_equalised_to_itself():
    inputs = dict.fromkeys("ab", np.full((4, 5), 77, np.uint8))
    assert (Reference(feature_graph("flat = equalize_hist(a)", ["flat"], 5, 4), inputs).outputs["flat"] == 77).all()


@pytest.mark.parametrize("spec", PIPELINES, ids=lambda path: path.stem)
def test_opencv_agrees_on_the_pipelines(spec):
    engine, graph = installed("opencv"), graph_at(spec, {"width": 160, "height": 120})
    inputs = noise(graph)
    assert Reference(graph, inputs).compare(outputs_of(engine, graph, inputs), engine.tolerance).message is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("canny_edge_detector(a, lower=9, upper=3)", "lower is above upper"),
        ("canny_edge_detector(a, lower=1, upper=3, gradient_size=4)", "must be 3 or 5 or 7"),
        ("histogram(a, range=16)", "16 levels cannot fill 256 bins"),
        ("fast_corners(a, strength_thresh=9, nonmax_suppression=1)", "must be True or False"),
        (
            "optical_flow_pyr_lk(gaussian_pyramid(a, levels=2), gaussian_pyramid(b, levels=3), p, p)",
            "they must be alike",
        ),
    ],
)
def test_a_misuse_is_a_fault(call, message):
    with pytest.raises(SpecError, match=message):
        feature_graph(f"p = keypoint_grid(a)\nresult = {call}", ["result"])


@pytest.mark.parametrize(("size", "norm"), [(3, "L1"), (3, "L2"), (5, "L2"), (7, "L1")])
def test_opencv_finds_the_edge_that_a_constant_border_makes(size, norm):
    program = f"canny_edge_detector(src, lower=90, upper=200, gradient_size={size}, norm='{norm}')"
    graph = graph_at(graph_spec(program, border="constant"), {"width": 21, "height": 17})
    inputs = {"src": np.full((17, 21), 40, np.uint8)}
    exact = Reference(graph, inputs).outputs
    assert exact["output"][0].any()
    np.testing.assert_equal(outputs_of(installed("opencv"), graph, inputs), exact)


@pytest.mark.parametrize(
    "call", ["fast_corners(x, strength_thresh=9, nonmax_suppression=False)", "harris_corners(x, strength_thresh=1e-5)"]
)
def test_opencv_lists_no_corner_among_undefined_pixels(call):
    program = f"x = warp_affine(src, matrix=[[1, 0], [0, 1], [-9, 7]], interpolation='nearest')\nfound, count = {call}"
    graph = graph_at(graph_spec(program), {"width": 70, "height": 50})
    inputs = noise(graph)
    found, exact = outputs_of(installed("opencv"), graph, inputs), Reference(graph, inputs).outputs
    assert sorted(rows(found["found"])[:, :2].tolist()) == sorted(rows(exact["found"])[:, :2].tolist())
