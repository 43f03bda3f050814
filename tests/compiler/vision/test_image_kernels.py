"""The colour, geometry, window and pyramid kernels: against the Khronos sample, and on every engine."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from image_kernels import BITS, CASES, COLOUR, ENCODED, GEOMETRY, PYRAMIDS, RECORDING, WINDOWS, case_name, image_graph
from openvx_cases import outputs_of, seeded_inputs
from scipy import ndimage

from specc.compiler import compile_spec
from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.comparison import Reference
from specc.compiler.vision.graph import by_name, flat
from specc.runtime.experiments.graph.inputs import noise
from specc.schema import SpecError

SPECS = Path(__file__).parents[3] / "specs" / "openvx" / "kernels"
SIGNED_ROUND_TRIP = "details, lowest = laplacian_pyramid(s, levels=2)\nlaplacian_reconstruct(details, lowest)"


def reference_of(*case, **size):
    graph = image_graph(*case, **size)
    random = np.random.default_rng(3)
    layouts = [layout for value in graph.inputs for layout in value.type.layouts]
    return Reference(graph, by_name(graph.inputs, [noise(each, random) for each in layouts]))


def result_of(program, border="replicate", **size):
    reference = reference_of(program, border, **size)
    return reference.inputs["a"], reference.outputs["output"]


def assert_agrees(name, reference):
    engine = get_engine(name)
    comparison = reference.compare(outputs_of(engine, reference.graph, reference.inputs), engine.tolerance)
    assert comparison.ok, comparison.message


@pytest.mark.parametrize("case", CASES, ids=case_name)
def test_the_khronos_sample_gave_the_same(case):
    graph = image_graph(*case)
    with np.load(RECORDING) as recording:
        count = sum(len(value.valid) for value in graph.outputs)
        recorded = by_name(graph.outputs, [recording[f"{case_name(case)} {index}"] for index in range(count)])
    comparison = Reference(graph, seeded_inputs(graph)).compare(recorded)
    assert comparison.ok, comparison.message


@pytest.mark.parametrize("case", CASES, ids=case_name)
def test_a_copy_of_the_input_or_a_blank_fails(case):
    reference = reference_of(*case)
    graph = reference.graph
    source, exact = flat(graph.inputs, reference.inputs)[0], flat(graph.outputs, reference.outputs)
    copies = [np.resize(source, each.shape).astype(each.dtype) for each in exact]
    assert not reference.compare(by_name(graph.outputs, copies)).ok
    assert not reference.compare(by_name(graph.outputs, [np.full_like(each, 128) for each in exact])).ok


@pytest.mark.parametrize(
    ("programs", "border", "width", "height"),
    [
        (COLOUR[::2], "undefined", 70, 6),
        (COLOUR[1::2], "constant", 2, 2),
        (ENCODED, "undefined", 70, 6),
        ([*GEOMETRY, *WINDOWS], "constant", 134, 10),
        ([*GEOMETRY[1::2], *PYRAMIDS], "replicate", 67, 9),
        ([*BITS, SIGNED_ROUND_TRIP], "constant", 131, 9),
        ([GEOMETRY[3], PYRAMIDS[0], PYRAMIDS[3]], "constant", 1, 1),
    ],
)
def test_halide_is_exact(programs, border, width, height):
    for program in programs:
        assert_agrees("halide", reference_of(program, border, width=width, height=height))


@pytest.mark.parametrize("engine", ["opencv", "torch:eager"])
@pytest.mark.parametrize(("border", "width", "height"), [("constant", 36, 20), ("replicate", 37, 21)])
def test_other_engines_keep_within_their_tolerance(engine, border, width, height):
    programs = [*GEOMETRY, *WINDOWS, *PYRAMIDS, SIGNED_ROUND_TRIP, *BITS[::3], *(COLOUR + ENCODED) * (width % 2 == 0)]
    references = [reference_of(program, border, width=width, height=height) for program in programs]
    supported = [each for each in references if not get_engine(engine).lacks(each.graph)]
    assert len(supported) > 0.7 * len(references)
    for reference in supported:
        assert_agrees(engine, reference)


@pytest.mark.parametrize(("space", "red", "blue"), [("BT709", 0.2126, 0.0722), ("BT601_625", 0.299, 0.114)])
@pytest.mark.parametrize(("range", "black", "spans"), [("full", 0, (256, 256)), ("restricted", 16, (219, 224))])
def test_a_colour_space_and_a_range_are_what_the_specification_says(space, red, blue, range, black, spans):
    encoding = f"space='{space}', range='{range}'"
    forth = reference_of(f"color_convert(rgb, to='YUV4', {encoding})", width=200)
    r, g, b = np.moveaxis(forth.inputs["rgb"] / 256, 2, 0)
    y = red * r + blue * b + (1 - red - blue) * g
    wanted = (
        y * spans[0] + black,
        *(each * spans[1] + 128 for each in ((b - y) / (2 - 2 * blue), (r - y) / (2 - 2 * red))),
    )
    assert np.abs(np.array(forth.outputs["output"]) - wanted).max() < 0.55

    back = reference_of(f"color_convert(iyuv, to='RGB', {encoding})", width=200)
    y, *chroma = (each / 1 for each in back.inputs["iyuv"])
    y, (u, v) = (y - black) / spans[0], ((each.repeat(2, 0).repeat(2, 1) - 128) / spans[1] for each in chroma)
    r, b = y + (2 - 2 * red) * v, y + (2 - 2 * blue) * u
    wanted = np.dstack([r, (y - red * r - blue * b) / (1 - red - blue), b]) * 256
    assert np.abs(back.outputs["output"] - np.floor(wanted).clip(0, 255)).max() <= 1


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("color_convert(rgb, to='NV12', range='restricted')", "restricted range"),
        ("color_convert(color_convert(rgb, to='NV12', space='BT601_525'), to='RGB')", "is converted in two"),
    ],
)
def test_openvx_skips_an_encoding_that_it_cannot_express(program, reason):
    assert reason in get_engine("openvx").lacks(image_graph(program))


@pytest.mark.parametrize("count", [1, 2, 6, 13, 25, 50, 81])
def test_the_median_of_any_mask(count):
    mask = (np.random.default_rng(count).permutation(81) < count).reshape(9, 9)
    image, found = result_of(f"non_linear_filter(a, function='median', mask={(mask * 255).tolist()})")
    np.testing.assert_array_equal(found, ndimage.median_filter(image, footprint=mask, mode="nearest"))


@pytest.mark.parametrize(("border", "mode"), [("replicate", "nearest"), ("constant", "constant")])
def test_the_extreme_of_a_large_box_off_its_centre(border, mode):
    image, found = result_of("non_linear_filter(a, function='max', pattern='box', size=[9, 5], origin=[1, 4])", border)
    np.testing.assert_array_equal(found, ndimage.maximum_filter(image, (5, 9), mode=mode, cval=37, origin=(2, -3)))


def test_area_is_the_mean_of_what_a_pixel_covers():
    image, found = result_of("scale_image(a, width=27, height=8, interpolation='area')")
    fine = image.repeat(2, 0).repeat(3, 1).reshape(8, 5, 27, 4)
    np.testing.assert_array_equal(found, np.floor(fine.mean((1, 3)) + 0.5))


def test_remap_takes_a_table_of_points():
    image, found = result_of("remap(a, points=[[[3, 1], [0, 2], [-5, 0]], [[7, 7], [1.5, 0], [0, 99]]])", "constant")
    between = (int(image[0, 1]) + int(image[0, 2])) // 2
    assert found.tolist() == [[image[1, 3], image[2, 0], 37], [image[7, 7], between, 37]]


def test_a_laplacian_pyramid_gives_its_image_back():
    program = "details, lowest = laplacian_pyramid(a)\nlaplacian_reconstruct(details, lowest)"
    np.testing.assert_array_equal(*result_of(program, width=37, height=21))


@pytest.mark.parametrize("program", [*GEOMETRY, *WINDOWS[:4], *PYRAMIDS], ids=lambda program: program[:60])
def test_no_valid_pixel_depends_on_the_border(program):
    reference = reference_of(program, "undefined", width=90, height=70)
    filled = replace(reference.graph, border=image_graph(program, "constant").border)
    comparison = reference.compare(Reference(filled, reference.inputs).outputs, get_engine("numpy").tolerance)
    assert comparison.ok, comparison.message
    assert comparison.compared > 0.2 * sum(each.size for each in flat(filled.outputs, reference.outputs))


def test_a_signed_laplacian_level_is_what_the_specification_says():
    reference = reference_of("details, lowest = laplacian_pyramid(s, levels=1)", width=37, height=21)
    image, (detail,), lowest = reference.inputs["s"], reference.outputs["details"], reference.outputs["lowest"]
    weights = np.outer(*[[1, 4, 6, 4, 1]] * 2) / 256
    np.testing.assert_array_equal(lowest, np.trunc(ndimage.convolve(image / 1, weights, mode="nearest"))[::2, ::2])
    spread = np.zeros(image.shape)
    spread[::2, ::2] = lowest
    wanted = (image - 4 * np.trunc(ndimage.convolve(spread, weights))).clip(-(2**15), 2**15 - 1)
    np.testing.assert_array_equal(detail[2:-2, 2:-2], wanted[2:-2, 2:-2])


def test_bits_go_in_as_booleans_or_as_bytes_of_0_and_1():
    spec = {"kind": "graph", "name": "case", "inputs": {"m": "U1"}, "graph": "not_(m)"}
    inverted, bits = compile_spec(spec, "numpy", sizes={"width": 2, "height": 1}).positive, np.array([[True, False]])
    assert inverted(m=bits).tolist() == inverted(m=bits.astype(np.uint8)).tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="only 0 and 1, not 255"):
        inverted(m=bits * np.uint8(255))


def test_a_pyramid_may_keep_either_pixel_but_must_keep_to_it():
    reference = reference_of("half_scale_gaussian(a, kernel_size=1)")
    image = reference.inputs["a"]
    assert reference.compare({"output": image[::2, 1::2]}).ok
    assert not reference.compare({"output": image[::2, 1::2]}, get_engine("halide").tolerance).ok
    assert not reference.compare({"output": np.roll(image, 1, 1)[::2, ::2]}).ok


def test_a_pyramid_can_be_an_input_at_any_size():
    details, lowest = graph_at(SPECS / "laplacian_reconstruct.yaml", {"width": 101, "height": 50}).inputs
    assert [layout.shape for layout in details.type.layouts] == [(50, 101), (25, 51), (13, 26)]
    assert str(lowest.type) == "U8 13×7"


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("color_convert(yuyv, to='YUV4')", "does not convert YUYV to YUV4"),
        ("channel_extract(rgb, channel='Y')", "RGB has no channel Y"),
        ("channel_combine(a, b, c, to='NV12')", "the U of NV12 36×20 is 18×10"),
        ("channel_combine(a, b, c, to='RGBX')", "RGBX is made of 4 images"),
        ("channel_combine(a, b, to='RGB')", "takes 3 or 4 inputs"),
        ("convolve(a, matrix=[[1, 2, 3], [1, 2, 3], [1, 2, 3, 4]])", "matrix must be a list of 3 to 9"),
        ("convolve(a, matrix=[[1, 2, 3], [1, 2, 3], [1, 2, 3]], scale=9)", "power of two"),
        ("convolve(a, matrix=[[1, 2, 3, 4], [1, 2, 3, 4], [1, 2, 3, 4]])", "both must be odd"),
        ("non_linear_filter(a, function='min', mask=[[255, 255]], origin=[0, 1])", "row 1, outside a mask"),
        ("non_linear_filter(a, function='min', size=[3, 3])", "either mask, or pattern and size"),
        ("and_(a, m)", "U8 and U1, but must be alike"),
        ("box3x3(m)", "must be U8, not U1"),
        ("non_linear_filter(a, function='min', mask=[[1]])", "only 0 and 255"),
        ("table_lookup(a, table=[1, 256])", "up to 256 entries from 0 to 255"),
        ("scale_image(a)", "either factor, or width and height"),
        ("scale_image(a, factor=0.01)", "the result would be U8 0×0"),
        ("warp_perspective(a, matrix=[[1, 0, -0.1], [0, 1, 0], [0, 0, 1]])", "to infinity"),
        ("remap(a, points=[[[-1, 0]]])", "not inside"),
        ("half_scale_gaussian(a, kernel_size=2)", "1, 3 or 5"),
        ("laplacian_reconstruct(gaussian_pyramid(a), b)", "must be of S16"),
        ("details, lowest = laplacian_pyramid(a)\nlaplacian_reconstruct(details, a)", "lowest must be U8 5×3"),
    ],
)
def test_a_misuse_is_explained(program, cause):
    with pytest.raises(SpecError, match=cause):
        image_graph(program, "undefined")
