"""Reductions, gathers, tables, host calls and several planes, through kernels that are defined as built-in ones are."""

import numpy as np
import pytest
from random_graphs import noise

from specc.compiler.compiled_graph import CompiledGraph
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.catalogue import EXACT, Kernel, catalogue
from specc.compiler.vision.comparison import Reference
from specc.compiler.vision.datatypes import Array, Border, Image, Layout
from specc.compiler.vision.envelope import envelope
from specc.compiler.vision.graph import Graph, Node, Value, flat
from specc.compiler.vision.planes import Data, host_call, position, reduction, stage

WIDTH, HEIGHT = 70, 12


def statistics(image):
    (plane,) = image.planes
    types = {"histogram": Array("distribution", "int32", (16,)), "sum": Array("scalar", "int64")}
    results = []
    for kind in ("histogram", "sum", "minimum", "maximum"):
        type = types.get(kind, Array("scalar", "uint8"))
        total = reduction(kind, image.pixel >> 4, plane, bins=16 * (kind == "histogram"))
        results.append(Data(type, (stage([total[0, 0]], type.layouts[0], Border()),)))
    return tuple(results)


def expected_statistics(image):
    values = image >> 4
    return [np.bincount(values.ravel(), minlength=16), values.sum(), values.min(), values.max()]


def to_planes(image):
    (rgb,), made = image.planes, Image("NV12", WIDTH, HEIGHT)
    row, column = 2 * position("row", HEIGHT // 2), 2 * position("column", WIDTH // 2)
    luma = [(rgb.tap(0, 1, channel=0) + rgb.tap(channel=2)) >> 1]
    chroma = [rgb.gather(row, column + 2, channel) for channel in (1, 2)]
    return Data(made, tuple(stage(*each, rgb.border) for each in zip((luma, chroma), made.layouts, strict=True)))


def expected_planes(image):
    padded = np.pad(image, ((0, 0), (0, 2), (0, 0)), constant_values=9).astype(int)
    return [(padded[:, 1:-1, 0] + padded[:, :-2, 2]) >> 1, padded[::2, 2::2, 1:]]


def look_up(image):
    squares = Layout("uint8", (256,))
    (table,) = host_call(lambda: [(np.arange(256) ** 2).astype(np.uint8)], [], [squares], Border())
    return image.image("U8", table.gather(0, image.pixel))


def sort_rows(image):
    (plane,) = image.planes
    return Data(image.type, host_call(lambda array: [np.sort(array)], [plane], [plane.layout], plane.border))


CASES = {
    statistics: ("U8", expected_statistics),
    to_planes: ("RGB", expected_planes),
    look_up: ("U8", lambda image: [image * image]),
    sort_rows: ("U8", lambda image: [np.sort(image)]),
}


def graph_of(format, *kernels):
    border = Border("constant", 9)
    values = [Value.of("src", Data.unknown(Image(format, WIDTH, HEIGHT), border))]
    source, nodes = values[0], []
    for kernel in kernels:
        nodes.append(Node.make(kernel, values, {}, border, kernel.name))
        values = nodes[-1].outputs
    return Graph((source,), tuple(nodes), values, border)


@pytest.mark.parametrize("name", ["numpy", "halide", "jax", "torch:eager"])
@pytest.mark.parametrize("define", CASES, ids=lambda define: define.__name__)
def test_engines_lower_every_sort_of_step(define, name):
    format, expected = CASES[define]
    graph, engine = graph_of(format, Kernel(define.__name__, define, {"image": (format,)})), get_engine(name)
    if (define, name) == (sort_rows, "jax"):
        assert "sequential step" in engine.lacks(graph)
        return
    image = noise(graph)["src"]
    found = CompiledGraph(graph, engine).positive.unchecked(engine.to_device(image))
    layouts = [layout for value in graph.outputs for layout in value.type.layouts]
    for array, wanted, layout in zip(found, expected(image), layouts, strict=True):
        np.testing.assert_array_equal(engine.to_host(array), np.asarray(wanted, layout.dtype), strict=True)


@pytest.mark.parametrize("define", [statistics, look_up], ids=lambda define: define.__name__)
def test_a_tolerance_is_carried_through_reductions_and_tables(define):
    graph = graph_of("U8", catalogue()["box3x3"], Kernel(define.__name__, define, {"image": ("U8",)}))
    reference = Reference(graph, noise(graph))
    exact = [low.ravel() for each in envelope(graph, reference.inputs, lambda _: EXACT).values() for low, _ in each]
    np.testing.assert_equal(exact, [array.ravel() for array in flat(graph.outputs, reference.outputs)])
    blurred = Reference(graph.single(graph.nodes[0]), reference.inputs).outputs["box3x3"]
    for error, ok in ((1, True), (40, False)):
        outputs = Reference(graph.single(graph.nodes[1]), {"box3x3": blurred + np.uint8(error)}).outputs
        assert (" is wrong in " not in (reference.compare(outputs).message or "")) == ok
