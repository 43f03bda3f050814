"""The mean and the deviation of bytes, by products of four at a time, which processors add in one instruction."""

from collections.abc import Sequence
from typing import Any

import halide as hl

from ...vision.datatypes import Region
from ...vision.planes import HostCall
from .expressions import number
from .planes import VECTOR_BYTES

_LANES = VECTOR_BYTES // 4
_LEAST_PARALLEL_PIXELS = 1_500_000


def fills_a_vector(_: HostCall, valid: Region) -> bool:
    return valid.right - valid.left >= VECTOR_BYTES


def moments(_: HostCall, parameters: Sequence[Any], threads: int, valid: Region) -> Any:
    (image,), width, height = parameters, valid.right - valid.left, valid.bottom - valid.top
    threads = threads if width * height >= _LEAST_PARALLEL_PIXELS else 1
    rows_a_task, (vectors, rest) = -(-height // threads), divmod(width, VECTOR_BYTES)
    x, y, lane, task = (hl.Var() for _ in range(4))
    levels, products, of_task, totals, output = (hl.Func() for _ in range(5))

    bytes_in_row, last = hl.RDom([(0, 4), (0, vectors)]), hl.RDom([(0, 4)])
    pixels = [(bytes_in_row, image[valid.left + VECTOR_BYTES * bytes_in_row.y + 4 * lane + bytes_in_row.x, y])]
    if rest:
        # The last vector moves back to fit, and what it then repeats counts as 0.
        at = 4 * lane + last.x
        pixels.append((last, hl.select(at >= VECTOR_BYTES - rest, image[valid.right - VECTOR_BYTES + at, y], hl.u8(0))))
    # One factor must be signed, so p² is summed as p · (p − 128), and 128 · p is added at the end.
    for index, (domain, pixel) in enumerate(pixels):
        for sums, factor in ((levels, hl.i8(1)), (products, hl.i8(pixel ^ hl.u8(128)))):
            sums[lane, y] += hl.i32(pixel) * hl.i32(factor)
            sums.update(index).reorder(domain.x, lane).atomic().vectorize(domain.x).vectorize(lane)

    rows, parts = hl.RDom([(0, rows_a_task)]), hl.RDom([(0, _LANES), (0, threads)])
    row = valid.top + task * rows_a_task + rows.x
    rows.where(row < valid.bottom)
    row = hl.min(row, valid.bottom - 1)
    of_task[lane, task] = totals[()] = hl.i64(0), hl.i64(0)
    of_task[lane, task] = tuple(of_task[lane, task][at] + sums[lane, row] for at, sums in enumerate((levels, products)))
    totals[()] = tuple(totals[()][at] + of_task[parts.x, parts.y][at] for at in (0, 1))
    count = number(width * height, "float64")
    mean, mean_square = hl.f64(totals[()][0]) / count, hl.f64(totals[()][1] + 128 * totals[()][0]) / count
    output[x, y] = hl.f32(mean), hl.f32(hl.sqrt(hl.max(mean_square - mean * mean, hl.f64(0))))

    totals.compute_root()
    of_task.compute_root().vectorize(lane).update().reorder(lane, rows.x).vectorize(lane)
    for sums in (levels, products):
        sums.compute_at(of_task, rows.x).vectorize(lane)
    if threads > 1:
        of_task.update().parallel(task)
    return output
