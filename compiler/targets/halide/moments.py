"""The mean and the deviation of bytes, by sums of products, which processors take in one instruction."""

from collections.abc import Sequence
from typing import Any

import halide as hl

from ...vision.datatypes import Region
from ...vision.planes import HostCall
from .expressions import number
from .planes import TARGET, VECTOR_BYTES

# Some add four products of bytes at a time, and the others two of 16 bits.
_FEATURES = hl.TargetFeature.AVX512_Zen4, hl.TargetFeature.AVX512_Zen5, hl.TargetFeature.AVX512_SapphireRapids
MULTIPLIES_BYTES = any(map(TARGET.has_feature, _FEATURES))
_LEAST_PARALLEL_PIXELS = 1_500_000


def fills_a_vector(_: HostCall, valid: Region) -> bool:
    return valid.right - valid.left >= VECTOR_BYTES


def moments(_: HostCall, parameters: Sequence[Any], threads: int, valid: Region) -> Any:
    (image,), width, height = parameters, valid.right - valid.left, valid.bottom - valid.top
    threads = threads if width * height >= _LEAST_PARALLEL_PIXELS else 1
    rows_a_task, (vectors, rest) = -(-height // threads), divmod(width, VECTOR_BYTES)
    # Of two bytes one must be signed, so p² is then summed as p · (p − 128), and 128 · p is added at the end.
    group, bias, signed = (4, 128, hl.i8) if MULTIPLIES_BYTES else (2, 0, hl.i16)
    x, y, lane, task = (hl.Var() for _ in range(4))
    levels, products, of_task, totals, output = (hl.Func() for _ in range(5))

    bytes_in_row, last = hl.RDom([(0, group), (0, vectors)]), hl.RDom([(0, group)])
    pixels = [(bytes_in_row, image[valid.left + VECTOR_BYTES * bytes_in_row.y + group * lane + bytes_in_row.x, y])]
    if rest:
        # The last vector moves back to fit, and what it then repeats counts as 0.
        at = group * lane + last.x
        pixels.append((last, hl.select(at >= VECTOR_BYTES - rest, image[valid.right - VECTOR_BYTES + at, y], hl.u8(0))))
    for index, (domain, pixel) in enumerate(pixels):
        for sums, factor in ((levels, signed(1)), (products, signed(pixel ^ hl.u8(bias)))):
            sums[lane, y] += hl.i32(pixel) * hl.i32(factor) if bias else hl.widening_mul(signed(pixel), factor)
            sums.update(index).reorder(domain.x, lane).atomic().vectorize(domain.x).vectorize(lane)

    rows, parts = hl.RDom([(0, rows_a_task)]), hl.RDom([(0, VECTOR_BYTES // group), (0, threads)])
    row = valid.top + task * rows_a_task + rows.x
    rows.where(row < valid.bottom)
    row = hl.min(row, valid.bottom - 1)
    of_task[lane, task] = totals[()] = hl.i64(0), hl.i64(0)
    of_task[lane, task] = tuple(of_task[lane, task][at] + sums[lane, row] for at, sums in enumerate((levels, products)))
    totals[()] = tuple(totals[()][at] + of_task[parts.x, parts.y][at] for at in (0, 1))
    count = number(width * height, "float64")
    mean, mean_square = hl.f64(totals[()][0]) / count, hl.f64(totals[()][1] + bias * totals[()][0]) / count
    output[x, y] = hl.f32(mean), hl.f32(hl.sqrt(hl.max(mean_square - mean * mean, hl.f64(0))))

    totals.compute_root()
    of_task.compute_root().vectorize(lane).update().reorder(lane, rows.x).vectorize(lane)
    for sums in (levels, products):
        sums.compute_at(of_task, rows.x).vectorize(lane)
    if threads > 1:
        of_task.update().parallel(task)
    return output
