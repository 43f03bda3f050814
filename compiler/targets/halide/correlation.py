"""A small template's sums by direct multiplication, which beats the host's FFT and gives the same integers."""

import math
from collections.abc import Sequence
from typing import Any

import halide as hl

from ...vision.planes import HostCall
from .planes import VECTOR_BYTES

_MOST_TEMPLATE_PIXELS = 48 * 48
_LANES = VECTOR_BYTES // 4
# A block of sums stays in registers, and every row of the image that is loaded serves all of its rows.
_BLOCK_ROWS, _BLOCK_WIDTH = 8 if VECTOR_BYTES >= 64 else 4, 2 * _LANES
_STRIP_ROWS = 128


def is_small(step: HostCall) -> bool:
    height, width = step.outputs[0].extents
    return (
        math.prod(step.inputs[1].extents) <= _MOST_TEMPLATE_PIXELS and height >= _BLOCK_ROWS and width >= _BLOCK_WIDTH
    )


def correlation(step: HostCall, parameters: Sequence[Any], threads: int) -> Any:
    image, template = parameters
    height, width = step.inputs[1].extents
    x, y, side, row, block, tile, strip = (hl.Var() for _ in range(7))
    wide, pairs, weights, columns, products, energies, output = (hl.Func() for _ in range(7))
    last_row, last_column = (extent - 1 for extent in step.inputs[0].extents)

    # Neighbours lie side by side in 16 bits, as processors multiply and add such pairs in one instruction.
    wide[x, y] = hl.i16(image[hl.clamp(hl.likely(x), 0, last_column), hl.clamp(y, 0, last_row)])
    pairs[side, x, y] = wide[x + side, y]
    inside = (x < width) & (y >= 0) & (y < height)
    weights[x, y] = hl.select(
        inside, hl.i16(template[hl.clamp(x, 0, width - 1), hl.clamp(y, 0, height - 1)]), hl.i16(0)
    )
    taps = hl.RDom([(0, 2), (0, -(-width // 2)), (0, height + _BLOCK_ROWS - 1)])
    pixel = pairs[taps.x, x + 2 * taps.y, block * _BLOCK_ROWS + taps.z]
    products[x, row, block] += hl.i32(pixel) * hl.i32(weights[2 * taps.y + taps.x, taps.z - row])

    down, across = hl.RDom([(0, height)]), hl.RDom([(0, width)])
    columns[x, y] += hl.i32(wide[x, y + down.x]) * wide[x, y + down.x]
    energies[x, y] += columns[x + across.x, y]
    output[x, y] = hl.u32(products[x, y % _BLOCK_ROWS, y // _BLOCK_ROWS]), hl.u32(energies[x, y])

    guarded = hl.TailStrategy.GuardWithIf
    output.split(y, strip, y, _STRIP_ROWS, guarded).split(y, block, y, _BLOCK_ROWS, guarded)
    output.split(x, tile, x, _BLOCK_WIDTH).reorder(x, y, tile, block, strip).vectorize(x)
    weights.compute_root()
    wide.compute_at(output, strip).vectorize(x, 2 * _LANES, hl.TailStrategy.RoundUp)
    pairs.compute_at(output, strip).bound(side, 0, 2).unroll(side).vectorize(x, 2 * _LANES, hl.TailStrategy.RoundUp)
    products.compute_at(output, tile).bound(row, 0, _BLOCK_ROWS).bound_extent(block, 1).bound_extent(x, _BLOCK_WIDTH)
    products.vectorize(x, _LANES).unroll(x).unroll(row)
    update = products.update().split(x, tile, x, _LANES).reorder(taps.x, x, tile, row, taps.y, taps.z)
    update.atomic().vectorize(taps.x).vectorize(x).unroll(tile).unroll(row)
    for each, domain, level in ((columns, down, block), (energies, across, tile)):
        each.compute_at(output, level).vectorize(x, _BLOCK_WIDTH, hl.TailStrategy.RoundUp)
        each.update().split(x, side, x, _BLOCK_WIDTH, hl.TailStrategy.RoundUp).reorder(x, domain.x, side).vectorize(x)
    if threads > 1:
        output.parallel(strip)
    return output
