"""A product of matrices in 16-bit pairs, which processors multiply and add in one instruction. It is exact."""

from collections.abc import Sequence
from typing import Any

import halide as hl

from ...vision.planes import HostCall
from .planes import VECTOR_BYTES

_LANES = VECTOR_BYTES // 4
# A block of sums stays in registers.
_BLOCK_ROWS = 8 if VECTOR_BYTES >= 64 else 4
# So many products of 16 bits and a byte fit an int32.
_LONGEST_RUN = 256
_LEAST_PARALLEL_PRODUCTS = 4_000_000
_TASKS_A_THREAD = 4


def matrix_product(
    step: HostCall, parameters: Sequence[Any], threads: int, transposed: Sequence[bool], one: int
) -> Any:
    layout = step.outputs[0].layout
    (height, width), inner = layout.extents, step.inputs[0].extents[not transposed[0]]
    runs = -(-inner // _LONGEST_RUN)
    pairs_a_run, byte_count = -(-inner // (2 * runs)), parameters[1].type().bytes()
    x, y, at, side, lane, byte, pair, row, run, tile, block, task = (hl.Var() for _ in range(12))
    left, right, short_sums, sums, output = (hl.Func() for _ in range(5))

    def element(operand: int, row: Any, column: Any) -> Any:
        return hl.i16(parameters[operand][(row, column) if transposed[operand] else (column, row)])

    left[at, row, block] = element(0, hl.min(block * _BLOCK_ROWS + row, height - 1), hl.min(hl.likely(at), inner - 1))
    whole = element(1, hl.min(2 * pair + side, inner - 1), hl.min(hl.likely(tile * _LANES + lane), width - 1))
    whole = hl.select(2 * pair + side < inner, whole, hl.i16(0))
    right[side, lane, byte, pair, tile] = hl.select(byte == 0, whole & 255, whole >> 8) if byte_count > 1 else whole
    terms, every_run = hl.RDom([(0, 2), (0, pairs_a_run)]), hl.RDom([(0, runs)])
    own = run * pairs_a_run + terms.y
    product = hl.i32(right[terms.x, lane, byte, own, tile]) * hl.i32(left[2 * own + terms.x, row, block])
    short_sums[lane, byte, row, run, tile, block] += product
    sums[lane, row, tile, block] += sum(
        hl.i64(short_sums[lane, each, row, every_run.x, tile, block]) << 8 * each for each in range(byte_count)
    )
    total = sums[x % _LANES, y % _BLOCK_ROWS, x // _LANES, y // _BLOCK_ROWS]
    if len(parameters) > 2:
        total = total + hl.i64(element(2, y, x)) * one
    output[x, y] = hl.cast(
        parameters[0].type(), hl.clamp(hl.select(total < 0, total + (one - 1), total) / one, *layout.limits)
    )

    guarded = hl.TailStrategy.GuardWithIf
    output.bound(x, 0, width).bound(y, 0, height)
    output.split(x, tile, x, _LANES, guarded).split(y, block, y, _BLOCK_ROWS, guarded)
    output.reorder(x, y, tile, block).vectorize(x)
    left.compute_at(output, block).bound(row, 0, _BLOCK_ROWS).vectorize(at, 2 * _LANES, hl.TailStrategy.RoundUp)
    right.compute_root().bound(side, 0, 2).bound(lane, 0, _LANES).bound(byte, 0, byte_count)
    right.unroll(side).vectorize(lane).unroll(byte)
    sums.compute_at(output, tile).bound(lane, 0, _LANES).bound(row, 0, _BLOCK_ROWS).vectorize(lane)
    sums.update().reorder(lane, row, every_run.x).vectorize(lane).unroll(row)
    short_sums.compute_at(sums, every_run.x).bound_extent(tile, 1).bound_extent(block, 1)
    short_sums.vectorize(lane).unroll(byte).unroll(row)
    update = short_sums.update().reorder(terms.x, lane, byte, row, terms.y)
    update.atomic().vectorize(terms.x).vectorize(lane).unroll(byte).unroll(row)
    if threads > 1 and height * width * inner >= _LEAST_PARALLEL_PRODUCTS:
        blocks = -(-height // (_BLOCK_ROWS * threads * _TASKS_A_THREAD))
        output.split(block, task, block, blocks, guarded).parallel(task)
    return output
