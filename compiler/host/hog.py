"""Histograms of oriented gradients. A histogram's bins are neighbours in memory, whatever its tensor's shape says."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..vision.catalogue import Evidence
from .native import native

_ONE = np.float32(256)
_EPSILON = np.float32(1e-14)
_STEEPEST = 255
_SHARE = 0.05


def ballots(table: Any, area: int, bins: int) -> None:
    """For each gradient, from (−255, −255): its bin, and its vote."""
    down, across = np.mgrid[-_STEEPEST : _STEEPEST + 1, -_STEEPEST : _STEEPEST + 1]
    # An angle on the boundary of two bins belongs to the later one.
    table[..., 0] = (np.arctan2(down, across) / (2 * np.pi) % 1 * bins + 1e-9).astype(int) % bins
    table[..., 1] = np.sqrt((down**2 + across**2).astype(np.float32)) / np.float32(area)


def _count_at_once(image: Any, table: Any, height: int, width: int, counts: Any) -> None:
    rows, columns, bins = counts.shape
    padded = np.pad(image.astype(np.int32), 1, "edge")
    gradients = padded[2:, 1:-1] - padded[:-2, 1:-1], padded[1:-1, 2:] - padded[1:-1, :-2]
    cast = table[tuple(each[: rows * height, : columns * width] + _STEEPEST for each in gradients)]
    cell = (np.arange(rows * height) // height)[:, None] * columns + np.arange(columns * width) // width
    counts.flat = np.bincount((cell * bins + cast[..., 0]).ravel(), cast[..., 1].ravel(), counts.size)


@native(_count_at_once)
def _count(image: Any, table: Any, height: int, width: int, counts: Any) -> None:
    """A row's ballots are all fetched before any is counted, so that their cache misses overlap."""
    last_row, last_column, side = image.shape[0] - 1, image.shape[1] - 1, len(table)
    pairs, row = table.reshape(-1).view(np.uint32), np.empty(last_column + 3, np.int32)
    fetched = np.empty(counts.shape[1] * width, np.uint32)
    cast, counts[:] = fetched.view(np.uint16), 0
    firsts = (np.arange(len(fetched)) // width * counts.shape[2]).astype(np.uint32)
    for y in range(counts.shape[0] * height):
        above, below, cells = image[max(y - 1, 0)], image[min(y + 1, last_row)], counts[y // height].reshape(-1)
        for x in range(last_column + 1):
            row[x + 1] = image[y, x]
        row[0], row[-1] = row[1], row[-2]
        for x in range(len(fetched)):
            down = _STEEPEST + np.int64(below[x]) - np.int64(above[x])
            fetched[x] = pairs[np.uint32(down * side + _STEEPEST + row[x + 2] - row[x])]
        for x in range(len(fetched)):
            cells[firsts[x] + cast[2 * x]] += cast[2 * x + 1]


def cells(image: Any, table: Any, magnitudes: Any, bins: Any, height: int, width: int) -> None:
    counts = bins.reshape(*magnitudes.shape, -1)
    _count(image, table, height, width, counts)
    np.einsum("yxb->yx", counts, out=magnitudes)


def features(
    divisors: Any,
    bins: Any,
    output: Any,
    block: tuple[int, int],
    block_stride: tuple[int, int],
    window: tuple[int, int],
    window_stride: tuple[int, int],
    threshold: float,
) -> None:
    """Sizes are in cells, rows first. `divisors` are the magnitudes, or else the bins again.

    A block is normalised once, however many windows hold it.
    """
    rows, columns = step = np.gcd(block_stride, window_stride)

    def blocks(of_cells: Any) -> Any:
        view = sliding_window_view(of_cells.reshape(*bins.shape[1:], -1), block, (0, 1))[::rows, ::columns]
        return np.moveaxis(view, 2, -1).astype(np.float32, order="C").reshape(*view.shape[:2], -1)

    def length(vectors: Any) -> Any:
        return np.sqrt(np.einsum("yxk,yxk->yx", vectors, vectors) + _EPSILON)[..., None]

    vectors = blocks(bins)
    vectors /= length(vectors if divisors is bins else blocks(divisors))
    if threshold:
        vectors = np.trunc(np.minimum(vectors, np.float32(threshold)) * _ONE) / _ONE
    normalised = (vectors / length(vectors) * _ONE).astype(np.int16)
    windows = sliding_window_view(normalised, tuple(np.subtract(window, block) // step + 1), (0, 1))
    between, within = window_stride // step, block_stride // step
    _, down, across = output.shape
    chosen = windows[:: between[0], :: between[1], :, :: within[0], :: within[1]][:down, :across]
    ordered = np.moveaxis(chosen, 2, -1)
    output.reshape(ordered.shape)[...] = ordered


def nearly_equal(evidence: Evidence) -> str | None:
    """The conformance suite's rule for both kernels."""
    found, wanted = evidence.found.astype(np.float32), evidence.wanted
    wrong = np.abs(found - wanted) > _SHARE * np.abs(found)
    if not wrong.any():
        return None
    at = wrong.argmax()
    return (
        f"is more than {_SHARE:.0%} off in {wrong.sum():,} of {wrong.size:,} values, first at element {at:,}: "
        f"{found.flat[at]:g} instead of {wanted.flat[at]}"
    )
