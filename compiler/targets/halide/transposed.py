"""A stage that only swaps a plane's rows and columns, computed in square tiles that stay in registers."""

from collections.abc import Mapping
from typing import Any

import halide as hl

from ...vision.planes import Plane
from ...vision.schedule import Group

_TILE = 8
# Tiles are visited in blocks of a cache line a side, so that every line is used whole while it is near.
_LINE_BYTES = 64
_LEAST_PARALLEL_PIXELS = 400_000


def transposes(group: Group) -> bool:
    term, *others = (term for stage in group.stages for term in stage.terms)
    if others or not term.plane or term.plane.layout.channels > 1:
        return False
    is_swap = [each.operation for each in term.operands] == ["column", "row"]
    return is_swap and term.plane.extents[::-1] == group.stages[0].extents and min(term.plane.extents) >= _LINE_BYTES


def transposed(group: Group, parameters: Mapping[Plane, Any], threads: int) -> Any:
    source, (height, width) = parameters[group.inputs[0]], group.stages[0].extents
    x, y, block_x, block_y, tile_x, tile_y = (hl.Var() for _ in range(6))
    loaded, turned, output = hl.Func(), hl.Func(), hl.Func()
    loaded[x, y] = source[x, y]
    turned[x, y] = loaded[y, x]
    output[x, y] = turned[x, y]
    side = _LINE_BYTES // source.type().bytes()
    output.tile(x, y, block_x, block_y, x, y, side, side).tile(x, y, tile_x, tile_y, x, y, _TILE, _TILE)
    output.reorder(block_y, block_x).vectorize(x).unroll(y)
    for each in (loaded, turned):
        each.compute_at(output, tile_x).vectorize(x).unroll(y)
    if threads > 1 and height * width >= _LEAST_PARALLEL_PIXELS:
        output.parallel(block_x)
    return output
