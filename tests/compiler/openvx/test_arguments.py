"""Each sort of argument reaches a library from its description alone, in a graph and in a vxu call."""

import numpy as np
import pytest
from openvx_cases import needs_library, outputs_of

from specc.compiler.targets.engine import Unsupported, Way
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.catalogue import Argument, Kernel, vx_enum, vx_input, vx_output, vx_scalar
from specc.compiler.vision.datatypes import Array, Border, Distribution, Image
from specc.compiler.vision.graph import Graph, Node, Value
from specc.compiler.vision.items import Items
from specc.compiler.vision.pyramids import Pyramid

pytestmark = needs_library

WIDTH, HEIGHT = 64, 32
GREY = Image("U8", WIDTH, HEIGHT)
PIXELS = np.random.default_rng(7).integers(0, 256, (HEIGHT, WIDTH), "uint8")
NEAREST = vx_enum("type", {"nearest": 0x4000})


def parameter(ctype, name):
    return Argument(ctype, "parameter", name=name)


@pytest.fixture(params=[Way.FUSED, Way.IMMEDIATE])
def call(request):
    def run(function, arguments, outputs, inputs=((GREY, PIXELS),), **parameters):
        sources = tuple(Value(f"in{place}", type, ()) for place, (type, _) in enumerate(inputs))
        results = tuple(Value(f"out{place}", type, ()) for place, type in enumerate(outputs))
        formats = {value.name: (value.type.format,) for value in sources}
        kernel = Kernel(function, None, formats, vx_function=f"vx{function}Node", vx_arguments=tuple(arguments))
        graph = Graph(sources, (Node(kernel, sources, parameters, results),), results, Border())
        data = {value.name: given for value, (_, given) in zip(sources, inputs, strict=True)}
        try:
            return list(outputs_of(get_engine("openvx"), graph, data, request.param).values())
        except Unsupported as reason:
            if "the library has no" not in str(reason):
                raise
            pytest.skip(str(reason))

    return run


def test_a_table(call):
    table = np.random.default_rng(0).permutation(256)
    (found,) = call("TableLookup", [vx_input(), parameter("vx_lut", "table"), vx_output()], [GREY], table=table)
    assert np.array_equal(found, table[PIXELS])


def test_a_convolution_with_its_scale(call):
    arguments = [vx_input(), parameter("vx_convolution", "weights"), vx_output()]
    (found,) = call("Convolve", arguments, [GREY], weights=[[0, 0, 0], [4, 0, 0], [0, 0, 0]], scale=4)
    assert np.array_equal(found[1:-1, 1:-1], PIXELS[1:-1, 2:])


def test_a_matrix(call):
    arguments = [vx_input(), parameter("vx_matrix", "matrix"), NEAREST, vx_output()]
    (found,) = call("WarpAffine", arguments, [GREY], matrix=[[1, 0], [0, 1], [3, 2]], type="nearest")
    assert np.array_equal(found[:-3, :-4], PIXELS[2:-1, 3:-1])


def test_a_remap(call):
    points = np.stack(np.meshgrid(np.arange(16) * 2 + 1, np.arange(8) * 3 + 1), axis=-1)
    arguments = [vx_input(), parameter("vx_remap", "points"), NEAREST, vx_output()]
    (found,) = call("Remap", arguments, [Image("U8", 16, 8)], points=points, distortion=None, type="nearest")
    assert np.array_equal(found, PIXELS[1:24:3, 1:32:2])


def test_a_distribution(call):
    (found,) = call("Histogram", [vx_input(), vx_output()], [Distribution(16, 0, 256)])
    assert np.array_equal(found, np.bincount(PIXELS.ravel() // 16))


def test_scalars_that_vxu_returns_through_pointers(call):
    numbers = [Argument("vx_scalar", "output", place, holds="vx_float32", bare_in_immediate=True) for place in (0, 1)]
    found = call("MeanStdDev", [vx_input(), *numbers], [Array("scalar", "float32")] * 2)
    assert found == pytest.approx([PIXELS.mean(), PIXELS.std()], rel=1e-4)


def test_a_pyramid(call):
    halvings = Pyramid("U8", WIDTH, HEIGHT, 3)
    (levels,) = call("GaussianPyramid", [vx_input(), vx_output()], [halvings])
    assert [level.shape for level in levels] == [layout.shape for layout in halvings.layouts]
    assert np.array_equal(levels[0], PIXELS)


def test_an_array_of_keypoints_and_an_optional_output(call):
    image = np.zeros_like(PIXELS)
    image[12, 40] = 255
    arguments = [
        vx_input(),
        vx_scalar("strength", "vx_float32"),
        parameter("vx_bool", "thin"),
        vx_output(),
        vx_output(1),
    ]
    ((table, length),) = call("FastCorners", arguments, [Items("keypoints", 50)], [(GREY, image)], strength=20, thin=1)
    assert table[:length, :2].tolist() == [[40, 12]]


def test_tensors(call):
    tensor, values = Array("tensor", "int16", (2, 3, 5)), np.arange(30, dtype="int16").reshape(2, 3, 5)
    arguments = [vx_input(), vx_output(), parameter("vx_size", "one"), parameter("vx_size", "other")]
    (found,) = call(
        "TensorTranspose", arguments, [Array("tensor", "int16", (2, 5, 3))], [(tensor, values)], one=0, other=1
    )
    assert np.array_equal(found, values.swapaxes(1, 2))


def test_images_of_several_planes(call):
    chroma = np.random.default_rng(1).integers(0, 256, (HEIGHT // 2, WIDTH // 2, 2), "uint8")
    source = Image("NV12", WIDTH, HEIGHT), (PIXELS, chroma)
    (planes,) = call("ColorConvert", [vx_input(), vx_output()], [Image("IYUV", WIDTH, HEIGHT)], [source])
    assert all(map(np.array_equal, planes, (PIXELS, chroma[..., 0], chroma[..., 1])))
    assert len(planes) == 3
