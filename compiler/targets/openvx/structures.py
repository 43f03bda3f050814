"""The C structures in which some kernels take their parameters. A field has its parameter's name."""

import ctypes
from collections.abc import Mapping
from ctypes import c_float, c_int32
from typing import Any


class _Hog(ctypes.Structure):
    _fields_ = (
        *((name, c_int32) for name in ("cell_width", "cell_height", "block_width", "block_height", "block_stride")),
        *((name, c_int32) for name in ("num_bins", "window_width", "window_height", "window_stride")),
        ("threshold", c_float),
    )


class _HoughLines(ctypes.Structure):
    _fields_ = (
        *((name, c_float) for name in ("rho", "theta")),
        *((name, c_int32) for name in ("threshold", "line_length", "line_gap")),
        *((name, c_float) for name in ("theta_max", "theta_min")),
    )


class _MatrixMultiply(ctypes.Structure):
    _fields_ = tuple((f"transpose_{name}", c_int32) for name in "abc")


STRUCTURES: dict[str, Any] = {
    "vx_hog_t": _Hog,
    "vx_hough_lines_p_t": _HoughLines,
    "vx_tensor_matrix_multiply_params_t": _MatrixMultiply,
}


def structure_argument(ctype: str, role: str, parameters: Mapping[str, Any]) -> object:
    """A pointer to the filled structure; or, for the role `size`, its size."""
    structure = STRUCTURES[ctype]
    if role == "size":
        return ctypes.c_size_t(ctypes.sizeof(structure))
    return ctypes.pointer(structure(*(parameters[name] for name, _ in structure._fields_)))
