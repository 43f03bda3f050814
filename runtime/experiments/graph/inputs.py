"""Seeded images for a graph's inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from specc.compiler.vision.datatypes import Layout
from specc.compiler.vision.graph import Graph, by_name

Painter = Callable[[Layout, np.random.Generator], NDArray[Any]]


def noise(layout: Layout, random: np.random.Generator) -> NDArray[Any]:
    """Uniform over the format's range, as openvx-mark's inputs are."""
    limits = np.iinfo(layout.dtype)
    return random.integers(limits.min, limits.max, layout.shape, np.dtype(layout.dtype), endpoint=True)


def quadrants(layout: Layout, random: np.random.Generator) -> NDArray[Any]:
    """Dark and bright noise. A deep chain of filters turns all plain noise into one grey, but not this."""
    limits, (height, width) = np.iinfo(layout.dtype), layout.extents
    is_bright = (np.arange(height) >= height // 2)[:, None] == (np.arange(width) >= width // 2)
    pixels = noise(layout, random).reshape(height, width, layout.channels) // 4
    pixels[is_bright] += limits.max - limits.max // 4
    return np.reshape(pixels, layout.shape)


def paint_inputs(graph: Graph, painter: Painter, seed: int, frame: int) -> dict[str, Any]:
    random = np.random.default_rng([seed, frame])
    return by_name(graph.inputs, (painter(layout, random) for value in graph.inputs for layout in value.type.layouts))
