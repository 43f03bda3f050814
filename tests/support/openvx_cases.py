"""One-node graphs on small images, for holding engines and OpenVX libraries against each other."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engine import Engine, Way
from specc.compiler.vision.graph import Graph, by_name

RECORDING = Path(__file__).parents[1] / "compiler" / "openvx" / "khronos.npz"
needs_library = pytest.mark.skipif(not os.environ.get("SPECC_OPENVX_LIB"), reason="SPECC_OPENVX_LIB is not set")

# a and b are U8, and s and t are S16.
_FORMATS = {"a": "U8", "b": "U8", "s": "S16", "t": "S16"}
_FILTERS = [f"{name}3x3(a)" for name in ("box", "gaussian", "median", "erode", "dilate", "sobel")]
_POINTWISE = [
    *(f"{name}(a, b)" for name in ("and_", "or_", "xor", "abs_diff", "min", "max")),
    *(f"{name}(s, t)" for name in ("abs_diff", "min", "max", "magnitude", "phase")),
    *(
        f"{name}({pair}, policy='{policy}')"
        for name in ("add", "subtract", "multiply")
        for pair in ("a, b", "a, t", "s, t")
        for policy in ("wrap", "saturate")
    ),
    "not_(a)",
    "subtract(a, b, to='S16')",
    "multiply(a, b, scale=0.125, to='S16')",
    "multiply(a, b, scale=0.00392156862745098, rounding='to_nearest_even')",
    "weighted_average(a, b, alpha=0.25)",
    "convert_depth(a, to='S16', shift=3)",
    "convert_depth(s, to='U8', shift=6)",
    "convert_depth(s, to='U8', shift=2, policy='wrap')",
    "threshold(a, value=100)",
    "threshold(a, lower=60, upper=180, true_value=7, false_value=3)",
    "threshold(s, value=-1000)",
]
# Each is a call and a border.
CASES = [
    *((call, "undefined") for call in (*_FILTERS, *_POINTWISE)),
    *((call, border) for call in _FILTERS for border in ("replicate", "constant")),
]


def case_graph(call: str, border: str, width: int = 19, height: int = 7) -> Graph:
    spec = {"kind": "graph", "name": "case", "inputs": _FORMATS, "graph": call, "border": border}
    spec |= {"border_value": 37} if border == "constant" else {}
    return graph_at(spec, {"width": width, "height": height})


def seeded_inputs(graph: Graph) -> dict[str, Any]:
    """Noise, with each format's extremes in it."""
    random, planes = np.random.default_rng(6), []
    for layout in (layout for value in graph.inputs for layout in value.type.layouts):
        plane = random.integers(*layout.limits, layout.shape, layout.dtype, endpoint=True)
        plane.flat[random.choice(plane.size, 24)] = [*layout.limits, 0] * 8
        planes.append(plane)
    return by_name(graph.inputs, planes)


def outputs_of(engine: Engine, graph: Graph, inputs: dict[str, Any], way: Way | None = None) -> dict[str, Any]:
    with engine.create(graph, way or engine.positive_way) as instance:
        instance.verify()
        instance.write(inputs)
        instance.process()
        return instance.read()


def recording_key(call: str, border: str, output: int) -> str:
    return f"{call} {border} {output}"
