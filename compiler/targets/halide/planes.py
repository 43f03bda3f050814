"""Stored planes in Halide. Each is rows of `width × channels` values, with its size fixed at compile time."""

from typing import Any

import halide as hl

from ...vision.planes import Plane
from ...vision.terms import Term
from .expressions import TYPES, Expr, number

# Floats must round as IEEE says, or they would differ from the reference.
TARGET = hl.get_jit_target_from_environment().with_feature(hl.TargetFeature.StrictFloat)
VECTOR_BYTES: int = TARGET.natural_vector_size(TYPES["uint8"])


def lanes_for(width: int) -> int:
    return min(VECTOR_BYTES, 1 << width.bit_length() - 1)


def parameter_for(plane: Plane) -> Any:
    parameter = hl.ImageParam(TYPES[plane.layout.dtype], 2)
    fix_bounds(parameter, plane)
    return parameter


def fix_bounds(buffer: Any, plane: Plane) -> None:
    height, width = plane.extents
    values = width * plane.layout.channels
    buffer.dim(0).set_bounds(0, values)
    buffer.dim(1).set_bounds(0, height).set_stride(values)


def stored_pixel(parameter: Any, read: Term, x: Expr, y: Expr) -> Expr:
    """What a tap or a gather reads. At an offset, this is much slower than a strip."""
    assert read.plane
    plane, (height, width) = read.plane, read.plane.extents
    column = x if read.is_centre else hl.clamp(x, 0, width - 1)
    pixel = parameter[column * plane.layout.channels + read.channel, hl.clamp(y, 0, height - 1)]
    if plane.fill is None or read.offset == (0, 0):
        return pixel
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return hl.select(inside, pixel, number(plane.fill, plane.layout.dtype))
