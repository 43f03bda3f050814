"""Outputs that a faulty or a lazy engine might give, against the widest tolerance of any engine: conformance's."""

import numpy as np
import pytest
from random_graphs import graph_spec

from specc.compiler import check_graph
from specc.compiler.compiled_graph import graph_at
from specc.compiler.vision.comparison import Reference
from specc.compiler.vision.graph import by_name, flat
from specc.compiler.vision.items import Items
from specc.runtime.experiments.graph.inputs import paint_inputs
from specc.schema import find_specs

SIZES = {"width": 192, "height": 160}
SHIPPED = find_specs(["builtin:openvx/kernels", "builtin:openvx/pipelines"])


def reference_of(program, border="undefined"):
    graph = graph_at(graph_spec(program, border=border), SIZES)
    return Reference(graph, paint_inputs(graph, {}, 0, 0))


def shifted(value, data, axis):
    if isinstance(value.type, Items):
        table, length = data[0].copy(), data[1]
        table[: int(length), 1 - axis : 4 if value.type.format == "lines" else 2 : 2] += 1
        return table, length
    planes = zip(value.type.split(data), value.type.layouts, strict=True)
    return value.type.join([np.roll(each.reshape(*at.extents, -1), 1, axis).reshape(at.shape) for each, at in planes])


def wrong_outputs(reference):
    """By name. A shift that moves nothing, as of a scalar, is left out."""
    graph, exact = reference.graph, reference.outputs
    planes = flat(graph.outputs, exact)
    wrong = {
        "zeros": by_name(graph.outputs, map(np.zeros_like, planes)),
        "a constant": by_name(
            graph.outputs, [np.full_like(each, np.median(each) + (each.size == 1)) for each in planes]
        ),
    }
    for value in graph.inputs:
        source = value.type.split(reference.inputs[value.name])[0]
        copies = [np.resize(source, each.shape).astype(each.dtype) for each in planes]
        wrong[f"a copy of {value.name}"] = by_name(graph.outputs, copies)
    for axis, name in enumerate(("a shift down", "a shift across")):
        moved = {value.name: shifted(value, exact[value.name], axis) for value in graph.outputs}
        if not all(map(np.array_equal, flat(graph.outputs, moved), planes)):
            wrong[name] = moved
    return wrong


def passing(reference):
    assert reference.compare(reference.outputs).ok
    return {name for name, outputs in wrong_outputs(reference).items() if reference.compare(outputs).ok}


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.path.stem)
def test_no_shipped_spec_passes_a_wrong_output_on_both_of_its_inputs(file):
    spec = check_graph(file.path)
    graph = graph_at(spec, SIZES)
    timed, new = (Reference(graph, paint_inputs(graph, spec.inputs, 0, frame)) for frame in (0, 1))
    assert not new.compare(timed.outputs).ok
    if passed := passing(timed):
        passed &= passing(new)
    assert passed == ({"a copy of src"} if file.path.stem == "copy" else set())


MOVES = [
    *(f"scale_image(src, factor={factor}" for factor in (0.25, 0.5, 0.75, 1.01, 2)),
    "warp_affine(src, matrix=[[0.9, -0.1], [0.1, 0.9], [10, 5]]",
    "warp_perspective(src, matrix=[[1, 0, 0.0001], [0.1, 1, 0.0001], [0, 0, 1]]",
    "remap(src, distortion=0.2",
]


@pytest.mark.parametrize("call", MOVES)
def test_nearest_is_not_bilinear_or_any_wrong_output(call):
    nearest, bilinear = (reference_of(f"{call}, interpolation='{how}')") for how in ("nearest", "bilinear"))
    assert not passing(nearest)
    assert not nearest.compare(bilinear.outputs).ok
    assert not bilinear.compare(nearest.outputs).ok


@pytest.mark.parametrize(("offset", "axis"), [([10, 5], 0), ([10, 5.5], 1), ([10.3, 5], 0)])
def test_a_move_by_whole_pixels_may_not_be_one_off(offset, axis):
    def moved(step):
        by = np.add(offset, np.roll([0, step], axis)).tolist()
        return reference_of(f"warp_affine(src, matrix=[[1, 0], [0, 1], {by}], interpolation='nearest')")

    assert not any(moved(0).compare(moved(step).outputs).ok for step in (-1, 1))


def test_nearest_may_take_any_of_equally_near_pixels_but_nothing_between_them():
    reference = reference_of("scale_image(src, factor=0.5, interpolation='nearest')")
    image = reference.inputs["src"]
    output = image[::2, 1::2].copy()
    assert reference.compare({"output": output}).ok
    output[0, 0] = next(level for level in range(image[:2, :2].min(), 256) if level not in image[:2, :2])
    assert not reference.compare({"output": output}).ok


@pytest.mark.parametrize("factor", [0.125, 0.25, 0.6])
def test_area_is_not_bilinear_and_nearest_is_reported(factor):
    area, bilinear, nearest = (
        reference_of(f"scale_image(src, factor={factor}, interpolation='{how}')")
        for how in ("area", "bilinear", "nearest")
    )
    assert not passing(area)
    assert not area.compare(bilinear.outputs).ok
    assert not area.compare(area.outputs).findings
    assert "nearest pixel" in area.compare(nearest.outputs).findings[0]


@pytest.mark.parametrize(
    "program",
    [
        "big = scale_image(src, factor=2)\nthreshold(abs_diff(big, erode3x3(big)), value=60)",
        "warp_affine(threshold(src, value=200), matrix=[[1, 0], [0, 1], [3, 2]])",
        "warp_affine(threshold(src, value=200, to='U1'), matrix=[[1, 0], [0, 1], [3, 2]])",
    ],
)
def test_a_mostly_flat_result_is_not_lost_among_the_outliers_of_sampling(program):
    spec = check_graph(graph_spec(program, {"src": {"format": "U8", "pattern": "scene"}}, "replicate"))
    graph = graph_at(spec, {"width": 320, "height": 240})
    assert not passing(Reference(graph, paint_inputs(graph, spec.inputs, 0, 0)))
