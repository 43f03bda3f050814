"""A stage that only swaps a plane's rows and columns, computed in tiles that stay in registers."""

from collections.abc import Mapping
from typing import Any

import halide as hl

from ...vision.planes import Plane
from ...vision.schedule import Group
from .planes import VECTOR_BYTES

# A tile is a vector wide, and so many rows high that each of its columns fills 16 bytes.
_COLUMN_BYTES = 16
_LEAST_PARALLEL_PIXELS = 400_000


def transposes(group: Group) -> bool:
    term, *others = (term for stage in group.stages for term in stage.terms)
    if others or not term.plane or term.plane.layout.channels > 1:
        return False
    is_swap = [each.operation for each in term.operands] == ["column", "row"]
    return is_swap and term.plane.extents[::-1] == group.stages[0].extents and min(term.plane.extents) >= VECTOR_BYTES


def transposed(group: Group, parameters: Mapping[Plane, Any], threads: int) -> Any:
    """Riffling a tile's two halves together, once for each halving of its rows, leaves it column by column."""
    source, (height, width) = parameters[group.inputs[0]], group.inputs[0].extents
    rows, columns = (size // source.type().bytes() for size in (_COLUMN_BYTES, VECTOR_BYTES))
    at, half, lane, top, left = (hl.Var() for _ in range(5))
    tile, output = hl.Func(), hl.Func()
    tile[at, top, left] = source[left + at % columns, top + at // columns]
    # The last tiles move back to fit, and write some values again.
    tiles = hl.RDom([(0, rows), (0, columns), (0, -(-height // rows)), (0, -(-width // columns))])
    riffles = [hl.Func() for _ in range(rows.bit_length() - 1)]
    for riffled in riffles:
        riffled[at, top, left] = tile[at // 2 + at % 2 * (rows * columns // 2), top, left]
        tile = riffled
    y, x = hl.min(tiles.z * rows, height - rows), hl.min(tiles.w * columns, width - columns)
    output[hl.Var(), hl.Var()] = hl.undef(source.type())
    output[y + tiles.x, x + tiles.y] = tile[tiles.y * rows + tiles.x, y, x]
    update = output.update().allow_race_conditions().vectorize(tiles.x).unroll(tiles.y).never_partition_all()
    for riffled in riffles:
        riffled.compute_at(output, tiles.z).bound(at, 0, rows * columns).split(at, at, half, 2)
        riffled.split(at, at, lane, columns).unroll(half).vectorize(lane).unroll(at)
    if threads > 1 and height * width >= _LEAST_PARALLEL_PIXELS:
        update.parallel(tiles.w)
    return output
