"""Where each pixel of a warp or a remap comes from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from .datatypes import Region

Extents = tuple[int, int]
# From a target pixel's column and row to its (x, y) in the source.
Map = Callable[[Any, Any], tuple[Any, Any]]
Points = Sequence[Sequence[Sequence[float]]]
_SHRINKING_STEPS = 200


def lens(source: Extents, target: Extents, distortion: float) -> Map:
    """Radial distortion about the centre, scaled so that no point leaves the source. For numbers and for arrays."""
    (rows, columns), (height, width) = source, target

    def place(x: Any, y: Any) -> tuple[Any, Any]:
        across, down = (2 * x - width + 1) / max(width - 1, 1), (2 * y - height + 1) / max(height - 1, 1)
        stretch = (1 + distortion * (across * across + down * down) / 2) / (1 + max(distortion, 0))
        return (1 + across * stretch) * (columns - 1) / 2, (1 + down * stretch) * (rows - 1) / 2

    return place


def excess(point: Sequence[float], valid: Region) -> float:
    """How far a point is from having all four pixels around it valid, with a little to spare for rounding."""
    (x, y), spare = point, 0.01
    return max(valid.left + spare - x, x + spare + 1 - valid.right, 0) + max(
        valid.top + spare - y, y + spare + 1 - valid.bottom, 0
    )


def rectangle_within(place: Map, target: Extents, valid: Region) -> Region:
    """A large rectangle of the target that samples only valid pixels.

    The map must reach furthest at the rectangle's corners, or where its sides cross the target's centre lines.
    """
    height, width = target

    def fault(region: Region) -> float:
        xs, ys = (
            (first, min(max((extent - 1) / 2, first), end - 1), end - 1)
            for first, end, extent in ((region.left, region.right, width), (region.top, region.bottom, height))
        )
        return sum(excess(place(x, y), valid) for x, y in product(xs, ys))

    region, step = Region(0, 0, width, height), max(min(target) // _SHRINKING_STEPS, 1)
    while not region.empty and fault(region):
        smaller = (
            replace(region, left=region.left + step),
            replace(region, top=region.top + step),
            replace(region, right=region.right - step),
            replace(region, bottom=region.bottom - step),
        )
        region = min(smaller, key=lambda each: (each.empty, fault(each)))
    return region
