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
_BLOCK_ROWS, _BLOCK_WIDTH = (8, 2 * _LANES) if VECTOR_BYTES >= 64 else (3, 3 * _LANES)
_STRIP_ROWS = 16 * _BLOCK_ROWS


def is_small(step: HostCall) -> bool:
    height, width = step.outputs[0].extents
    return (
        math.prod(step.inputs[1].extents) <= _MOST_TEMPLATE_PIXELS and height >= _BLOCK_ROWS and width >= _BLOCK_WIDTH
    )


def correlation(step: HostCall, parameters: Sequence[Any], threads: int) -> Any:
    image, template = parameters
    height, width = step.inputs[1].extents
    x, y, side, row, block, tile, strip = (hl.Var() for _ in range(7))
    wide, pairs, weights, totals, columns, products, energies, output = (hl.Func() for _ in range(8))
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

    # Running totals down a strip's columns.
    down, across = hl.RDom([(0, _STRIP_ROWS + height)]), hl.RDom([(0, width)])
    level = hl.u16(wide[x, strip * _STRIP_ROWS + down.x])
    totals[x, row, strip] = hl.undef(hl.UInt(32))
    totals[x, 0, strip] = hl.u32(0)
    totals[x, down.x + 1, strip] = totals[x, down.x, strip] + level * level
    top, own = y % _STRIP_ROWS, y // _STRIP_ROWS
    columns[x, y] = totals[x, top + height, own] - totals[x, top, own]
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
    totals.compute_at(output, strip)
    for update in (totals.update(0), totals.update(1).reorder(x, down.x)):
        update.vectorize(x, _LANES, hl.TailStrategy.RoundUp)
    columns.compute_at(output, block).vectorize(x, _LANES, hl.TailStrategy.RoundUp)
    energies.compute_at(output, tile).vectorize(x, _LANES, hl.TailStrategy.RoundUp)
    energies.update().split(x, side, x, _BLOCK_WIDTH, hl.TailStrategy.RoundUp).reorder(x, across.x, side).vectorize(x)
    if threads > 1:
        output.parallel(strip)
    return output
