"""The sequential steps of the statistical kernels."""

import math
from typing import Any

import numpy as np

from ..vision.datatypes import Region
from .items import store
from .native import native

# So many squared bytes fit in an int32.
_RUN = 2**15


def equalizing_table(counts: Any, table: Any) -> None:
    """An image of one level stays as it is."""
    totals = counts.cumsum(dtype=np.int64)
    above_darkest = np.maximum(totals - totals[(totals > 0).argmax()], 0)
    others = above_darkest[-1]
    table[...] = (510 * above_darkest + others) // (2 * others) if others else np.arange(len(table))


def moments(image: Any, mean: Any, deviation: Any, valid: Region) -> None:
    total, squares = _sums(image, valid.top, valid.bottom, valid.left, valid.right)
    count = (valid.bottom - valid.top) * (valid.right - valid.left)
    average = total / count
    mean[...], deviation[...] = average, math.sqrt(max(squares / count - average * average, 0))


def _sums_of_arrays(image: Any, top: int, bottom: int, left: int, right: int) -> tuple[int, int]:
    pixels = image[top:bottom, left:right]
    return int(pixels.sum(dtype=np.int64)), int(np.square(pixels, dtype=np.uint16).sum(dtype=np.int64))


@native(_sums_of_arrays)
def _sums(image: Any, top: int, bottom: int, left: int, right: int) -> tuple[int, int]:
    """Of the pixels and of their squares. Narrow sums over runs of a row make for wide vectors."""
    total = squares = 0
    for y in range(top, bottom):
        for start in range(left, right, _RUN):
            run, run_total, run_squares = image[y, start : min(start + _RUN, right)], np.int32(0), np.int32(0)
            for x in range(len(run)):
                pixel = np.int32(run[x])
                run_total, run_squares = np.int32(run_total + pixel), np.int32(run_squares + np.int32(pixel * pixel))
            total, squares = total + int(run_total), squares + int(run_squares)
    return total, squares


def extremes(image: Any, *outputs: Any, valid: Region) -> None:
    least, most, least_at, least_listed, most_at, most_listed, least_count, most_count = outputs
    pixels = image[valid.slices]
    least[...], most[...] = pixels.min(), pixels.max()
    for level, table, length, count in (
        (least, least_at, least_listed, least_count),
        (most, most_at, most_listed, most_count),
    ):
        counts = _counts_in_rows(image, valid.top, valid.bottom, valid.left, valid.right, level[()])
        totals = counts.cumsum()
        rows = np.flatnonzero(counts[: totals.searchsorted(len(table)) + 1])
        y, x = np.nonzero(pixels[rows] == level)
        store(table, length, x + valid.left, rows[y] + valid.top)
        count[...] = totals[-1]


def _counts_by_mask(image: Any, top: int, bottom: int, left: int, right: int, level: Any) -> Any:
    return (image[top:bottom, left:right] == level).sum(1, np.int32)


@native(_counts_by_mask)
def _counts_in_rows(image: Any, top: int, bottom: int, left: int, right: int, level: Any) -> Any:
    counts = np.zeros(bottom - top, np.int32)
    for y in range(top, bottom):
        row, count = image[y, left:right], np.int32(0)
        for x in range(len(row)):
            count = np.int32(count + (row[x] == level))
        counts[y - top] = count
    return counts


def _integrate_by_axes(image: Any, sums: Any) -> None:
    image.cumsum(1, np.uint32, sums).cumsum(0, np.uint32, sums)


@native(_integrate_by_axes)
def integrate(image: Any, sums: Any) -> None:
    above = np.zeros(image.shape[1], np.uint32)
    for y in range(len(image)):
        pixels, row, total = image[y], sums[y], 0
        for x in range(len(pixels)):
            total += pixels[x]
            row[x] = total + above[x]
        above = row
