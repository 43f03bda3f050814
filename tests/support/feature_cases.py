"""One graph of the statistical and feature kernels. Run as a script, it records SPECC_OPENVX_LIB's outputs."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from openvx_cases import outputs_of
from scipy.ndimage import gaussian_filter

from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.graph import Graph, by_name, flat

RECORDING = Path(__file__).parents[1] / "compiler" / "openvx" / "khronos_features.npz"
WIDTH, HEIGHT = 128, 96
# From `a` to `b`, across and down.
MOTION = (3, 2)
PROGRAM = """
counts = histogram(a)
some_counts = histogram(a, bins=7, offset=20, range=100)
equalized = equalize_hist(a)
mean, deviation = mean_std_dev(a)
least, most, least_at, most_at, least_count, most_count = min_max_loc(a, capacity=8)
sums = integral_image(a)
edges = canny_edge_detector(a, lower=80, upper=220)
wide_edges = canny_edge_detector(a, lower=900, upper=2000, gradient_size=5, norm="L2")
harris, harris_count = harris_corners(a, strength_thresh=0.0002, capacity=300)
few, all_count = harris_corners(a, strength_thresh=0.0001, block_size=5, min_distance=3, capacity=20)
fast, fast_count = fast_corners(a, strength_thresh=25, capacity=400)
points = keypoint_grid(a, columns=5, rows=4)
tracked = optical_flow_pyr_lk(gaussian_pyramid(a, levels=2), gaussian_pyramid(b, levels=2), points, points)
"""
OUTPUTS = [name for line in PROGRAM.strip().splitlines() for name in line.split(" = ")[0].split(", ")]


def feature_graph(
    program: str = PROGRAM, outputs: list[str] = OUTPUTS, width: int = WIDTH, height: int = HEIGHT, **keys: Any
) -> Graph:
    spec = {"kind": "graph", "name": "features", "inputs": {"a": "U8", "b": "U8"}, "graph": program, "outputs": outputs}
    return graph_at(spec | keys, {"width": width, "height": height})


def textures(width: int = WIDTH, height: int = HEIGHT, seed: int = 3) -> dict[str, Any]:
    blurred = gaussian_filter(np.random.default_rng(seed).normal(size=(height, width)), 2)
    a = np.clip(128 + 400 * blurred, 0, 255).astype(np.uint8)
    return {"a": a, "b": np.roll(a, MOTION, (1, 0))}


def recorded() -> tuple[dict[str, Any], dict[str, Any]]:
    """The inputs and the outputs."""
    graph = feature_graph()
    with np.load(RECORDING) as arrays:
        return {name: arrays[name] for name in "ab"}, by_name(graph.outputs, (arrays[f"arr_{at}"] for at in count()))


if __name__ == "__main__":
    graph, inputs = feature_graph(), textures()
    np.savez_compressed(RECORDING, *flat(graph.outputs, outputs_of(get_engine("openvx"), graph, inputs)), **inputs)
