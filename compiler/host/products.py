"""Long sums of products: of matrices through BLAS, and of a template with an image through the FFT.

Both work in doubles, where these sums of integers come out exact.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy import fft
from threadpoolctl import ThreadpoolController

from .native import native

# Tiles of about this many pixels a side stay in a core's cache.
_LEAST_TILE = 192
# A matrix is widened a band of rows at a time, for the same reason.
_BAND_VALUES, _LEAST_BAND_ROWS = 2**18, 128
_thread_pools = cache(ThreadpoolController)


def matrices(*arrays: Any, transposed: Sequence[bool], one: int) -> None:
    """a · b + c, where `one` is how 1 is stored. There may be no c."""
    *operands, output = arrays
    a, b, *added = (each.T if flag else each for each, flag in zip(operands, transposed, strict=True))
    limits, right, rows = np.iinfo(output.dtype), b / one, max(_BAND_VALUES // a.shape[1], _LEAST_BAND_ROWS)
    # A host step has one thread, whatever BLAS was left with.
    with _thread_pools().limit(limits=1):
        for top in range(0, len(output), rows):
            band = slice(top, top + rows)
            total = a[band].astype(np.float64) @ right
            for each in added:
                total += each[band]
            output[band] = np.clip(total, limits.min, limits.max, out=total)


def template_sums(image: Any, template: Any, products: Any, energies: Any) -> None:
    """At each place: the sum of pixel times template, and of the pixels' squares. Both fit 32 unsigned bits."""
    _correlate(image, template, products)
    _window_sums(np.square(image, dtype=np.uint32), template.shape, energies)


def squared_products(image: Any, template: Any, sums: Any) -> None:
    """Of each pixel times the template's, squared. They may need 48 bits, so the last may be off."""
    _correlate(np.square(image, dtype=np.uint16), np.square(template, dtype=np.uint16), sums)
    np.floor(sums, out=sums)


def _distances_by_planes(image: Any, template: Any, sums: Any, by_bits: bool) -> None:
    sums[...] = 0
    for (top, left), level in np.ndenumerate(template):
        pixels = image[top : top + len(sums), left : left + sums.shape[1]]
        sums += pixels ^ level if by_bits else np.maximum(pixels, level) - np.minimum(pixels, level)


@native(_distances_by_planes)
def template_distances(image: Any, template: Any, sums: Any, by_bits: bool) -> None:
    """The sums of each pixel's exclusive or with the template's, or of their absolute difference."""
    for y in range(len(sums)):
        row = sums[y]
        row[:] = 0
        for top in range(len(template)):
            for left in range(template.shape[1]):
                pixels, level = image[y + top, left:], template[top, left]
                for x in range(len(row)):
                    row[x] += np.uint8(pixels[x] ^ level if by_bits else max(pixels[x], level) - min(pixels[x], level))


def _correlate(image: Any, template: Any, products: Any) -> None:
    tile = [
        fft.next_fast_len(min(max(4 * extent, _LEAST_TILE), whole), real=True)
        for extent, whole in zip(template.shape, image.shape, strict=True)
    ]
    rows, columns = (size - extent + 1 for size, extent in zip(tile, template.shape, strict=True))
    pattern = fft.rfft2(template, tile).conj()
    for top in range(0, products.shape[0], rows):
        for left in range(0, products.shape[1], columns):
            spectrum = fft.rfft2(image[top : top + tile[0], left : left + tile[1]], tile)
            spectrum *= pattern
            target = products[top : top + rows, left : left + columns]
            kept_rows = fft.ifft(spectrum, axis=0, overwrite_x=True)[: len(target)]
            np.add(fft.irfft(kept_rows, tile[1])[:, : target.shape[1]], 0.5, out=target, casting="unsafe")


def _window_sums(values: Any, window: Sequence[int], sums: Any) -> None:
    """Running totals wrap, and their differences are still right."""
    height, width = window
    totals, columns = np.zeros(values.shape[1] + 1, np.uint32), values[: height - 1].sum(0, np.uint32)
    for row, target in enumerate(sums):
        columns += values[row + height - 1]
        np.add.accumulate(columns, out=totals[1:])
        np.subtract(totals[width:], totals[:-width], out=target)
        columns -= values[row]
