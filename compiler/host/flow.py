"""Lucas and Kanade's tracker, from the top of two pyramids down."""

import math
from typing import Any

import numpy as np

from .items import store_keypoints
from .native import native

_STRENGTH, _STATUS = 2, 5
# Scharr's weights add up to 32 times the slope.
_SCHARR_GAIN = 32
# A window whose gradients are weaker than this, in squared levels a pixel, has nothing to track.
_LEAST_EIGENVALUE = 1e-4 * 2**20 / _SCHARR_GAIN**2
# Two steps that cancel to within this many pixels straddle the answer.
_OSCILLATION = 0.01
# Where only `epsilon` ends the search, a point that never settles must still stop.
_MOST_ITERATIONS = 1000


def grid(table: Any, length: Any, width: int, height: int, columns: int, rows: int) -> None:
    y, x = np.divmod(np.arange(rows * columns), columns)
    store_keypoints(table, length, (2 * x + 1) * width // (2 * columns), (2 * y + 1) * height // (2 * rows), 1)


def limits(termination: str, epsilon: float, num_iterations: int) -> tuple[int, float]:
    """The most steps, and the squared length of a step that is the last."""
    return _MOST_ITERATIONS if termination == "epsilon" else num_iterations, epsilon * (termination != "iterations")


def descend(refine: Any, arrays: Any, levels: int, scale: float) -> None:
    """`refine(old, new, starts, ends, tracked, is_last)` improves `ends` at one level, and may clear `tracked`."""
    points, length, estimates, _, table, listed = arrays[2 * levels :]
    points, estimates = points[: int(length)], estimates[: int(length)]
    tracked = points[:, _STATUS] != 0
    ends = estimates[:, :2] * np.float32(scale**levels)
    for level in reversed(range(levels)):
        ends /= scale
        refine(
            arrays[level], arrays[levels + level], points[:, :2] * np.float32(scale**level), ends, tracked, not level
        )
    x, y = np.floor(ends + 0.5).T
    store_keypoints(table, listed, x, y, points[:, _STRENGTH], tracked)


def track(*arrays: Any, levels: int, scale: float, window: int, **stopping: Any) -> None:
    iterations, epsilon = limits(**stopping)
    descend(lambda *level: _refine(*level, window, iterations, epsilon), arrays, levels, scale)


@native()
def _fits(image: Any, left: float, top: float, window: int) -> bool:
    return bool(0 <= left < image.shape[1] - window - 1 and 0 <= top < image.shape[0] - window - 1)


@native()
def _sample(image: Any, left: float, top: float, patch: Any) -> None:
    """Bilinear. The patch may start one pixel outside the image, whose edge is then repeated."""
    column, row = math.floor(left), math.floor(top)
    across, down = left - column, top - row
    for y in range(len(patch)):
        above, below = image[max(row + y, 0)], image[row + y + 1]
        first = max(column, 0)
        before = above[first] * (1 - down) + below[first] * down
        for x in range(len(patch)):
            after = above[column + x + 1] * (1 - down) + below[column + x + 1] * down
            patch[y, x] = before + (after - before) * across
            before = after


@native()
def _refine(
    old: Any,
    new: Any,
    starts: Any,
    ends: Any,
    tracked: Any,
    is_last: bool,
    window: int,
    iterations: int,
    epsilon: float,
) -> None:
    half, before, after = window // 2, np.empty((window + 2, window + 2)), np.empty((window, window))
    slopes = np.empty((window, window, 2))
    for point in np.flatnonzero(tracked):
        left, top = float(starts[point, 0]) - half, float(starts[point, 1]) - half
        xx = xy = yy = 0.0
        if _fits(old, left, top, window):
            _sample(old, left - 1, top - 1, before)
            for y in range(window):
                for x in range(window):
                    falling, rising = before[y + 2, x + 2] - before[y, x], before[y, x + 2] - before[y + 2, x]
                    across = (3 * (falling + rising) + 10 * (before[y + 1, x + 2] - before[y + 1, x])) / _SCHARR_GAIN
                    down = (3 * (falling - rising) + 10 * (before[y + 2, x + 1] - before[y, x + 1])) / _SCHARR_GAIN
                    slopes[y, x, 0], slopes[y, x, 1] = across, down
                    xx, xy, yy = xx + across * across, xy + across * down, yy + down * down
        if (xx + yy - math.hypot(xx - yy, 2 * xy)) / (2 * window**2) < _LEAST_EIGENVALUE:
            tracked[point] = not is_last
            continue
        left, top = float(ends[point, 0]) - half, float(ends[point, 1]) - half
        determinant, last_x, last_y = xx * yy - xy * xy, math.inf, math.inf
        for _ in range(iterations):
            if not _fits(new, left, top, window):
                tracked[point] = not is_last
                break
            _sample(new, left, top, after)
            error_x = error_y = 0.0
            for y in range(window):
                for x in range(window):
                    change = after[y, x] - before[y + 1, x + 1]
                    error_x, error_y = error_x + change * slopes[y, x, 0], error_y + change * slopes[y, x, 1]
            step_x, step_y = (xy * error_y - yy * error_x) / determinant, (xy * error_x - xx * error_y) / determinant
            left, top = left + step_x, top + step_y
            if step_x**2 + step_y**2 <= epsilon:
                break
            if max(abs(step_x + last_x), abs(step_y + last_y)) < _OSCILLATION:
                left, top = left - step_x / 2, top - step_y / 2
                break
            last_x, last_y = step_x, step_y
        ends[point, 0], ends[point, 1] = left + half, top + half
