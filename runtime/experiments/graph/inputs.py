"""Seeded images for a graph's inputs."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from specc.compiler.vision.datatypes import Array, DataType, Image, Layout
from specc.compiler.vision.graph import Graph, Node
from specc.compiler.vision.pyramids import Pyramid
from specc.schema.graph import InputSpec

from .pictures import from_file, in_format, scene

Painter = Callable[[Layout, np.random.Generator], NDArray[Any]]
# Each further scene is the last one moved so far down and across, like the next frame of a film.
# New inputs move another way, or tracks that were never computed again would pass.
_MOTIONS = ((1, 2), (-2, -1))
# So many times further, new inputs can be followed only with a pyramid's upper levels.
_LONG_STRIDE, _LEAST_WINDOW, _WINDOWS_A_SIDE = 3, 9, 48


def noise(layout: Layout, random: np.random.Generator) -> NDArray[Any]:
    """Uniform over the format's range, as openvx-mark's inputs are."""
    return random.integers(*layout.limits, layout.shape, np.dtype(layout.dtype), endpoint=True)


def quadrants(layout: Layout, random: np.random.Generator) -> NDArray[Any]:
    """Dark and bright noise. A deep chain of filters turns all plain noise into one grey, but not this."""
    if layout.is_binary:
        shades = layout._replace(is_binary=False)
        return np.asarray(quadrants(shades, random) > noise(shades, random), layout.dtype)
    limits, (height, width) = np.iinfo(layout.dtype), layout.extents
    is_bright = (np.arange(height) >= height // 2)[:, None] == (np.arange(width) >= width // 2)
    pixels = noise(layout, random).reshape(height, width, layout.channels) // 4
    pixels[is_bright] += limits.max - limits.max // 4
    return np.reshape(pixels, layout.shape)


def paint_inputs(graph: Graph, declared: Mapping[str, InputSpec], seed: int, frame: int) -> dict[str, Any]:
    """Frame 0 is the one that is timed. Any other differs from it, even where the input is a file."""
    random, inputs, scenes = np.random.default_rng([seed, frame]), {}, 0
    for value in graph.inputs:
        own, type = declared.get(value.name), value.type
        if isinstance(type, Array) and type.format == "boolean" and type.drawn_from:
            # It changes with the frame, so that both choices are checked.
            inputs[value.name] = np.asarray(type.drawn_from[(seed + frame) % 2], type.dtype)
        elif own is None or not isinstance(type, Image) or (not own.file and own.pattern == "noise"):
            inputs[value.name] = type.join(_planes(type, quadrants if frame else noise, random))
        elif own.file and not frame:
            inputs[value.name] = in_format(from_file(own.file, type.height, type.width), type)
        else:
            picture = scene(type.height, type.width, np.random.default_rng([seed, frame]))
            down, across = (each * (_stride(graph) if frame else 1) for each in _MOTIONS[frame % 2])
            inputs[value.name] = in_format(np.roll(picture, (scenes * down, scenes * across), (0, 1)), type)
            scenes += 1
    return inputs


def _stride(graph: Graph) -> int:
    flows = [node for node in graph.nodes if node.kernel.name == "optical_flow_pyr_lk"]
    return _LONG_STRIDE if flows and all(map(_follows_far, flows)) else 1


def _follows_far(flow: Node) -> bool:
    """Trackers differ where a coarse level's window leaves the image, so that must happen to few points."""
    pyramid, window = flow.inputs[0].type, flow.parameters["window_dimension"]
    assert isinstance(pyramid, Pyramid)
    is_deep = pyramid.level(pyramid.levels - 1).width < pyramid.width / _LONG_STRIDE
    # With no limit on its steps, a library may never finish.
    is_bounded = flow.parameters["termination"] != "epsilon"
    return is_deep and is_bounded and _LEAST_WINDOW <= window <= min(pyramid.width, pyramid.height) / _WINDOWS_A_SIDE


def _planes(type: DataType, painter: Painter, random: np.random.Generator) -> list[NDArray[Any]]:
    if isinstance(type, Pyramid) and type.drawn_from:
        return [random.integers(*type.drawn_from, each.shape, np.dtype(each.dtype), True) for each in type.layouts]
    if isinstance(type, Array) and type.drawn_from:
        least, most = type.drawn_from
        if type.dtype == "float32":
            return [np.asarray(random.uniform(least, most, type.shape), type.dtype)]
        return [np.asarray(random.integers(least, most, type.shape, endpoint=True), type.dtype)]
    return [painter(layout, random) for layout in type.layouts]
