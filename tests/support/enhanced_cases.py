"""Small cases of the enhanced vision and tensor kernels. Run as a script, it records a library's outputs for them.

python tests/support/enhanced_cases.py path/to/the/Khronos/sample/libopenvx.so
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from openvx_cases import outputs_of

from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.graph import Graph, flat
from specc.runtime.experiments.graph.inputs import paint_inputs

RECORDING = Path(__file__).parents[1] / "compiler" / "openvx" / "khronos_enhanced.npz"
_WIDTH, _HEIGHT = 40, 24
_TENSORS = {"u": "TENSOR_U8", "i": "TENSOR_S8", "q": "TENSOR_Q78"}


def _tensor(format: str, shape: list[Any], values: list[int] | None = None) -> dict[str, Any]:
    return {"format": format, "shape": shape} | ({"values": values} if values else {})


INPUTS = {
    "a": "U8",
    "b": "U8",
    "s": "S16",
    "rgb": "RGB",
    "mask": "U8",
    "coarse": "U8",
    "drawing": "U8",
    "dim": {"format": "U8", "shape": [3, 4]},
    "byte": {"format": "UINT8", "values": [200, 255]},
    "short": {"format": "INT16", "values": [-999, -500]},
    "size": {"format": "SIZE", "values": [1000, 2000]},
    "patch": {"format": "U8", "shape": [5, 7]},
    "yes": {"format": "BOOL", "values": [1, 1]},
    "no": {"format": "BOOL", "values": [0, 0]},
    "m": {"format": "INT32", "values": [-999, -500]},
    "n": {"format": "INT32", "values": [7, 40]},
    "f": {"format": "FLOAT32", "values": [-9, 9]},
    "large": {"format": "INT32", "values": [2**30, 2**31 - 1]},
    **{f"{name}{copy}": _tensor(format, [3, 4, 5]) for name, format in _TENSORS.items() for copy in ("", "2")},
    "row": _tensor("TENSOR_Q78", [3, 1, 5], [-600, 600]),
    "column": _tensor("TENSOR_U8", [1, 4, 1]),
    "plane": "TENSOR_U8",
    "fine": {"format": "TENSOR_Q78", "values": [-60, 60]},
    **{
        name: _tensor("TENSOR_Q78", shape, [-900, 900]) for name, shape in (("x", [4, 6]), ("y", [6, 3]), ("z", [4, 3]))
    },
    "digits": _tensor("TENSOR_U8", [5, 5], [0, 12]),
    "signs": _tensor("TENSOR_S8", [5, 5], [-9, 9]),
    "magnitudes": _tensor("TENSOR_Q78", ["height/4", "width/4"], [60, 200]),
    "bins": _tensor("TENSOR_Q78", [6, "height/4", "width/4"], [0, 90]),
}
_HOG = "cell_width=4, cell_height=4, num_bins=6, block_width=8, block_height=8, window_width=24, window_height=16"
_CHOICES = ("yes, a, b", "no, a, b", "no, q, q2")
CALLS = {
    "copies": ["copy(a)", "copy(rgb)", "copy(q)", "copy(m)", *(f"select({each})" for each in _CHOICES)],
    "scalars": [
        *(f"scalar_operation(yes, no, operation='{name}')" for name in ("and", "or", "xor", "nand")),
        *(
            f"scalar_operation({pair}, operation='{name}')"
            for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
            for pair in ("m, f", "n, n")
        ),
        *(
            f"scalar_operation({pair}, operation='{name}')"
            for name in ("add", "subtract", "multiply", "divide", "min", "max")
            for pair in ("m, n", "f, n")
        ),
        "scalar_operation(m, n, operation='modulus')",
        "scalar_operation(large, n, operation='multiply')",
        *(f"scalar_operation(byte, short, operation='multiply', to='{to}')" for to in ("INT8", "UINT16", "FLOAT32")),
        "scalar_operation(size, byte, operation='add', to='SIZE')",
        "scalar_operation(size, f, operation='add', to='UINT32')",
    ],
    "neighbours": [
        *(f"lbp(coarse, format='{name}', kernel_size={size})" for name in ("lbp", "ulbp") for size in (3, 5)),
        "lbp(coarse, format='mlbp', kernel_size=5)",
        *(f"non_max_suppression({each})" for each in ("coarse", "s, win_size=5", "coarse, mask", "s, mask")),
    ],
    "templates": [
        *(f"match_template(a, patch, method='{name}')" for name in ("hamming", "l1", "l2", "ccorr", "ccorr_norm")),
        # The library's sums overflow with a bright template.
        "match_template(a, dim, method='l2_norm')",
    ],
    "tensors": [
        *(
            f"tensor_{name}({each}, {each}2, policy='{policy}')"
            for name in ("add", "subtract", "multiply")
            for each in _TENSORS
            for policy in ("wrap", "saturate")
        ),
        *("tensor_add(q, row)", "tensor_subtract(u, column)", "tensor_multiply(q, row, scale=0.3)"),
        "tensor_multiply(i, i2, scale=0.03125, rounding='to_nearest_even')",
        "tensor_multiply(i, i2, scale=0.03125)",
        *(f"tensor_convert_depth({each}, to='{to}')" for each in _TENSORS for to in _TENSORS.values()),
        "tensor_convert_depth(q, to='TENSOR_U8', norm=0.7, offset=-20.5, policy='wrap')",
        "tensor_convert_depth(u, to='TENSOR_Q78', norm=3, offset=100)",
        f"tensor_table_lookup(u, table={[(37 * level + 11) % 256 for level in range(256)]})",
        f"tensor_table_lookup(fine, table={[(997 * level) % 2000 - 1000 for level in range(128)]})",
        "tensor_transpose(plane)",
        *(f"tensor_transpose(i, dimension1={one}, dimension2={other})" for one, other in ((0, 1), (0, 2), (2, 1))),
    ],
    "matrices": [
        *(f"tensor_matrix_multiply({each})" for each in ("x, y", "x, y, z", "digits, digits", "signs, signs, signs")),
        "tensor_matrix_multiply(y, x, z, transpose_a=True, transpose_b=True, transpose_c=True)",
    ],
    "bilateral": [
        "bilateral_filter(plane, sigma_space=10, sigma_values=20)",
        "bilateral_filter(fine, diameter=7, sigma_space=1.5, sigma_values=15)",
    ],
    "hog": [
        "hog_cells(a)",
        "hog_cells(a, cell_width=4, cell_height=2, num_bins=7)",
        f"hog_features(a, magnitudes, bins, {_HOG}, block_stride=4, window_stride=8)",
        f"hog_features(a, magnitudes, bins, {_HOG}, block_stride=8, window_stride=4, threshold=0.1)",
    ],
    "lines": [
        f"hough_lines_p({image}, threshold=8, line_length=10, line_gap=1)"
        for image in ("drawing", "convert_depth(drawing, to='U1')")
    ],
}  # fmt: skip
EVERY_CALL = [call for calls in CALLS.values() for call in calls]


def graph_of(*calls: str, border: str = "undefined") -> Graph:
    targets = [[f"r{at}", f"r{at}b"][: 1 + call.startswith(("hog_cells", "hough"))] for at, call in enumerate(calls)]
    program = "\n".join(f"{', '.join(names)} = {call}" for names, call in zip(targets, calls, strict=True))
    spec = {"kind": "graph", "name": "case", "inputs": INPUTS, "graph": program, "border": border}
    spec |= {"outputs": [name for names in targets for name in names]}
    return graph_at(spec | ({"border_value": 37} if border == "constant" else {}), {"width": _WIDTH, "height": _HEIGHT})


def seeded() -> dict[str, Any]:
    inputs = paint_inputs(graph_of("copy(a)"), {}, 7, 0)
    drawing = np.zeros((_HEIGHT, _WIDTH), np.uint8)
    drawing[3, 2:30] = drawing[6:22, 36] = drawing[range(7, 22), range(5, 20)] = drawing[20, 28] = 255
    # Few levels make ties, where kernels most often differ.
    return (
        inputs
        | {name: inputs[name] // by for name, by in (("coarse", 64), ("mask", 200), ("dim", 4))}
        | {"drawing": drawing}
    )


def key(call: str, plane: int) -> str:
    return f"{call[:200]} {plane}"


def _record(library: str) -> None:
    engine, inputs = get_engine("openvx", library=library), seeded()
    arrays = dict(inputs)
    for call in EVERY_CALL:
        graph = graph_of(call)
        planes = flat(graph.outputs, outputs_of(engine, graph, inputs))
        arrays |= {key(call, index): plane for index, plane in enumerate(planes)}
    np.savez_compressed(RECORDING, **arrays)


if __name__ == "__main__":
    _record(*sys.argv[1:])
