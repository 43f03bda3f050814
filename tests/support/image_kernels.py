"""Calls of the colour, geometry, window and pyramid kernels, and their outputs as the Khronos sample gave them.

To record again: SPECC_OPENVX_LIB=…/libopenvx.so python tests/support/image_kernels.py
"""

import re
from typing import Any

import numpy as np
from openvx_cases import RECORDING as _BASIC_RECORDING
from openvx_cases import outputs_of, seeded_inputs

from specc.compiler.compiled_graph import graph_at
from specc.compiler.targets.engine import Way
from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.graph import Graph, flat

RECORDING = _BASIC_RECORDING.with_name("khronos_image_kernels.npz")
_COLOURS = ("RGB", "RGBX", "NV12", "NV21", "IYUV", "YUV4", "UYVY", "YUYV")
_FORMATS = {
    "a": "U8",
    "b": "U8",
    "c": "U8",
    "m": "U1",
    "n": "U1",
    "s": "S16",
    **{name.lower(): name for name in _COLOURS},
}
_CROSS = [[0, 255, 0], [255, 255, 255], [0, 255, 0]]
_SCATTERED = [[0, 0, 255, 0, 0], [255, 0, 255, 255, 0], [0, 255, 0, 0, 255]]
_CONVERSIONS = {
    "rgb": "RGBX NV12 IYUV YUV4",
    "rgbx": "RGB NV12",
    "nv12": "RGB IYUV",
    "nv21": "RGBX YUV4",
    "uyvy": "RGB NV12",
    "yuyv": "RGBX IYUV",
    "iyuv": "RGB NV12",
}
_EXTRACTS = {"rgb": "G", "rgbx": "A", "nv21": "U", "iyuv": "V", "uyvy": "V", "yuyv": "Y"}
COLOUR = [
    *(f"color_convert({name}, to='{to}')" for name, targets in _CONVERSIONS.items() for to in targets.split()),
    *(f"channel_extract({name}, channel='{channel}')" for name, channel in _EXTRACTS.items()),
    "channel_combine(a, b, c, to='RGB')",
    "channel_combine(a, b, c, a, to='RGBX')",
    "channel_combine(a, channel_extract(yuyv, channel='U'), channel_extract(yuyv, channel='V'), to='UYVY')",
    "channel_combine(a, channel_extract(nv12, channel='U'), channel_extract(nv12, channel='V'), to='NV21')",
]
# The Khronos sample has the first two.
ENCODED = [
    "color_convert(nv12, to='RGB', space='BT601_625')",
    "color_convert(uyvy, to='RGBX', space='BT601_525')",
    *(f"color_convert(rgb, to='{to}', space='BT601_625')" for to in ("IYUV", "YUV4")),
    *(f"color_convert(rgbx, to='{to}', range='restricted')" for to in ("NV12", "YUV4")),
    "color_convert(iyuv, to='RGB', space='BT601_525', range='restricted')",
    "color_convert(nv21, to='IYUV', space='BT601_525', range='restricted')",
]
GEOMETRY = [
    *(
        f"{call}, interpolation='{how}')"
        for call in (
            *(f"scale_image(a, factor={factor}" for factor in (0.5, 2, 0.7)),
            "warp_affine(a, matrix=[[0.91, 0.13], [-0.12, 0.88], [2.2, -1.3]]",
            "warp_perspective(a, matrix=[[1, 0.11, 0.004], [0.03, 1, 0.002], [-2.2, 0.3, 1]]",
            "remap(a, distortion=0.3",
        )
        for how in ("nearest", "bilinear")
    ),
    "scale_image(a, factor=0.6, interpolation='area')",
    *(f"half_scale_gaussian(a, kernel_size={size})" for size in (1, 3, 5)),
]
WINDOWS = [
    "convolve(a, matrix=[[0, -1, 0], [-1, 5, -1], [0, -1, 0]])",
    "convolve(a, matrix=[[1, 2, 3, 4, -50], [0, 1, 0, 7, 0], [9, -1, 0, 0, 2]], scale=8, to='S16')",
    f"non_linear_filter(a, function='median', mask={_CROSS})",
    *(f"non_linear_filter(a, function='{name}', mask={_SCATTERED})" for name in ("median", "min", "max")),
    "non_linear_filter(a, function='median', pattern='disk', size=[8, 6])",
    "non_linear_filter(a, function='min', pattern='cross', size=[5, 3], origin=[0, 2])",
    "non_linear_filter(a, function='max', mask=[[255, 0, 0, 255], [0, 255, 0, 0]], origin=[3, 0])",
    "table_lookup(threshold(a, value=99, true_value=3), table=[5, 6, 7, 8])",
    f"table_lookup(a, table={[index * 7 % 256 for index in range(256)]})",
    f"table_lookup(convert_depth(a, to='S16'), table={list(range(300, -300, -1))})",
]
PYRAMIDS = [
    "gaussian_pyramid(a, levels=3)",
    "gaussian_pyramid(a, levels=5, scale='orb')",
    "laplacian_pyramid(a, levels=2)",
    "details, lowest = laplacian_pyramid(a, levels=2)\nlaplacian_reconstruct(details, not_(lowest))",
    "d, low = laplacian_pyramid(a, levels=1)\nlaplacian_reconstruct(d, convert_depth(not_(low), to='S16'))",
    "copy(gaussian_pyramid(a, levels=2))",
]
BITS = [
    *(f"{name}3x3(m)" for name in ("erode", "dilate", "median")),
    "non_linear_filter(m, function='median', pattern='box', size=[4, 2])",
    *(
        f"{call}, interpolation='{how}')"
        for call in ("scale_image(m, factor=0.7", "warp_affine(m, matrix=[[0.91, 0.13], [-0.12, 0.88], [2.2, -1.3]]")
        for how in ("nearest", "bilinear")
    ),
    *("and_(m, n)", "or_(m, n)", "xor(m, n)", "not_(m)", "mean_std_dev(m)", "non_max_suppression(a, m)"),
    *("convert_depth(m, to='U8')", "convert_depth(m, to='S16', shift=2)", "convert_depth(subtract(a, b), to='U1')"),
    *("convert_depth(s, to='U1')", "threshold(a, value=99, to='U1')"),
    "threshold(a, lower=60, upper=180, true_value=0, false_value=1, to='U1')",
    "canny_edge_detector(a, lower=80, upper=100, to='U1')",
]
# Each is a program and a border. The library's pyramids always replicate.
CASES = [
    *((call, "undefined") for call in (*COLOUR, *ENCODED[:2], *GEOMETRY, *WINDOWS, PYRAMIDS[0], *BITS)),
    *((call, "constant") for call in (*GEOMETRY, *WINDOWS[:4], *WINDOWS[6:9], *BITS[:8])),
    *((call, "replicate") for call in PYRAMIDS),
]


def image_graph(program: str, border: str = "replicate", width: int = 36, height: int = 20) -> Graph:
    inputs = {name: format for name, format in _FORMATS.items() if re.search(rf"\b{name}\b", program)}
    spec = {"kind": "graph", "name": "case", "inputs": inputs, "graph": program, "border": border}
    return graph_at(spec | ({"border_value": 37} if border == "constant" else {}), {"width": width, "height": height})


def case_name(case: tuple[str, str]) -> str:
    return " ".join(f"{case[1]} {case[0]}".split())[:130]


def _record() -> None:
    """In immediate mode, as the library computes a Laplacian node only while its graph is verified."""
    planes: dict[str, Any] = {}
    for case in CASES:
        graph = image_graph(*case)
        outputs = outputs_of(get_engine("openvx"), graph, seeded_inputs(graph), Way.IMMEDIATE)
        planes |= {f"{case_name(case)} {index}": each for index, each in enumerate(flat(graph.outputs, outputs))}
    np.savez_compressed(RECORDING, **planes)


if __name__ == "__main__":
    _record()
