"""Plain fills: of tables that a kernel's parameters fix, and of one plane from another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..vision.maps import Extents, Points, lens


def listed(table: Any, values: Sequence[int]) -> None:
    table[...] = values


def regrouped(source: Any, target: Any) -> None:
    target[...] = source.reshape(target.shape)


def remap_table(source: Extents, target: Extents, points: Points | None, distortion: float | None) -> Any:
    """An array of each target pixel's (x, y)."""
    if distortion is None:
        return np.array(points, np.float32)
    y, x = np.indices(target)
    return np.stack(lens(source, target, distortion)(x, y), -1).astype(np.float32)


def coordinates(x: Any, y: Any, source: Extents, points: Points | None, distortion: float | None) -> None:
    x[...], y[...] = np.moveaxis(remap_table(source, x.shape, points, distortion), -1, 0)
