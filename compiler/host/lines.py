"""The progressive probabilistic Hough transform of Matas, Galambos and Kittler, and the judge of its results."""

from typing import Any

import numpy as np

from ..vision.catalogue import Evidence
from ..vision.datatypes import Region
from .items import store
from .native import native

_FRACTION_BITS = 16
# The conformance suite's share of lines that must match; and within how many pixels they must lie here.
_SHARE, _REACH = 0.8, 3
_ROOM_FOR_ALL = 2**20


@native()
def _visiting_order(count: int) -> Any:
    """A shuffle by Marsaglia's multiply-with-carry generator, seeded as in OpenCV, so that their work is alike."""
    waiting, order = np.arange(count), np.empty(count, np.int64)
    low_half = np.uint64(2**32 - 1)
    state = np.uint64(2**64 - 1)
    for left in range(count, 0, -1):
        state = (state & low_half) * np.uint64(4164903690) + (state >> np.uint64(32))
        drawn = np.int64(state & low_half) % left
        order[count - left], waiting[drawn] = waiting[drawn], waiting[left - 1]
    return order


@native()
def _vote(votes: Any, normals: Any, slots: Any, x: int, y: int, change: int) -> int:
    """For every line through the point. Gives the most votes that one of them then has."""
    middle, flat, most = (votes.shape[1] - 1) // 2, votes.reshape(-1), 0
    for angle in range(len(slots)):
        distance = np.float32(x) * normals[0, angle] + np.float32(y) * normals[1, angle]
        slots[angle] = angle * votes.shape[1] + middle + np.int32(np.rint(distance))
    for slot in slots:
        flat[slot] += change
        most = max(most, flat[slot])
    return most


@native()
def _along(x: int, y: int, step_x: int, step_y: int, steps: int) -> tuple[int, int]:
    half = 1 << _FRACTION_BITS - 1
    return x + (half + steps * step_x >> _FRACTION_BITS), y + (half + steps * step_y >> _FRACTION_BITS)


@native()
def _run_length(pixels: Any, x: int, y: int, step_x: int, step_y: int, gap: int) -> int:
    """The steps to the last set pixel before a longer gap, or the image's edge."""
    last = steps = 0
    while steps - last <= gap:
        steps += 1
        column, row = _along(x, y, step_x, step_y, steps)
        if not (0 <= row < pixels.shape[0] and 0 <= column < pixels.shape[1]):
            break
        if pixels[row, column]:
            last = steps
    return last


@native()
def _segments(pixels: Any, points: Any, normals: Any, votes: Any, threshold: int, length: int, gap: int) -> Any:
    found, count = np.empty((len(points), 4), np.int32), 0
    slots = np.empty(normals.shape[1], np.uint32)
    for point in points:
        y, x = divmod(point, pixels.shape[1])
        if not pixels[y, x] or _vote(votes, normals, slots, x, y, 1) < threshold:
            continue
        cosine, sine = normals[:, votes.reshape(-1)[slots].argmax()]
        unit = (1 << _FRACTION_BITS) / max(abs(cosine), abs(sine))
        step_x, step_y = round(-sine * unit), round(cosine * unit)
        ahead, behind = _run_length(pixels, x, y, step_x, step_y, gap), _run_length(pixels, x, y, -step_x, -step_y, gap)
        is_long = ahead + behind >= length
        for steps in range(-behind, ahead + 1):
            column, row = _along(x, y, step_x, step_y, steps)
            if is_long and pixels[row, column]:
                _vote(votes, normals, slots, column, row, -1)
            pixels[row, column] = False
        if is_long:
            one, other = _along(x, y, step_x, step_y, ahead), _along(x, y, step_x, step_y, -behind)
            found[count, 0], found[count, 1] = one if one < other else other
            found[count, 2], found[count, 3] = other if one < other else one
            count += 1
    return found[:count]


def trace(
    image: Any,
    table: Any,
    stored: Any,
    total: Any,
    valid: Region,
    angles: range,
    theta: float,
    rho: float,
    **limits: int,
) -> None:
    """`angles` are multiples of `theta`."""
    pixels = np.zeros(image.shape, bool)
    np.not_equal(image[valid.slices], 0, out=pixels[valid.slices])
    points = np.flatnonzero(pixels)
    radians = np.array(angles) * theta
    normals = (np.array([np.cos(radians), np.sin(radians)]) / rho).astype(np.float32)
    votes = np.zeros((len(angles), 2 * int(np.hypot(*image.shape) / rho + 2) + 1), np.int32)
    found = _segments(pixels, points[_visiting_order(len(points))], normals, votes, **limits)
    store(table, stored, *found.T)
    total[...] = len(found)


def _points_on(lines: Any) -> Any:
    starts, spans = lines[:, :2].astype(float), lines[:, 2:].astype(float) - lines[:, :2]
    counts = np.abs(spans).max(1).astype(int) + 2
    return np.concatenate([np.linspace(a, a + span, n) for a, span, n in zip(starts, spans, counts, strict=True)])


def same_lines(evidence: Evidence) -> str | None:
    """Where a line is cut depends on the order of the votes, so what is compared is the pixels that lines cover."""
    from scipy.spatial import KDTree

    from .matching import rows

    found, wanted = rows(evidence.found), rows(evidence.wanted)
    if not len(found) or not len(wanted):
        return None if len(found) == len(wanted) else f"has {len(found):,} lines instead of {len(wanted):,}"
    image, ends = evidence.given(), np.rint(found).reshape(-1, 2)
    if not ((ends >= 0) & (ends < image.shape[::-1])).all():
        return "has lines that end outside the image"
    # In any order a line runs from one set pixel to another, which shows a shift that is within the reach.
    x, y = ends.astype(int).T
    if (on_pixels := np.mean(image[y, x] != 0)) < _SHARE:
        return f"is wrong: {1 - on_pixels:.0%} of the lines' ends are on no set pixel, and {1 - _SHARE:.0%} may be"
    # Another order also finds some lines that only just fall short, and misses some that only just pass.
    votes, length = evidence.parameters["threshold"], evidence.parameters["line_length"]
    faint = rows(evidence.recomputed(threshold=(votes + 1) // 2, line_length=length // 2, capacity=_ROOM_FOR_ALL))
    sides = [(found, np.concatenate([wanted, faint]), "is not in the exact result")]
    if len(wanted) < len(evidence.wanted[0]):
        extents = np.abs(wanted[:, 2:] - wanted[:, :2]).max(1)
        sides.append((wanted[extents >= np.median(extents)], found, "is missing"))
    elif len(found) < _SHARE * len(wanted):
        # The list is full, and an engine may keep any of the lines.
        return f"has {len(found):,} lines instead of {len(wanted):,}"
    for these, those, fault in sides:
        distance, _ = KDTree(_points_on(those)).query(_points_on(these), p=np.inf)
        if (near := np.mean(distance <= _REACH)) < _SHARE:
            return f"is wrong: {1 - near:.0%} of the lines' length {fault}, and {1 - _SHARE:.0%} may be"
    return None


def line_count(evidence: Evidence) -> str | None:
    """It counts the engine's own list, unless that is full. Another order cuts the same lines into other numbers."""
    found, wanted = int(evidence.found), int(evidence.wanted)
    if evidence.first is not None and min(found, len(evidence.first[0])) != (listed := int(evidence.first[1])):
        return f"is {found:,}, but the list has {listed:,} lines"
    return None if max(found, wanted) <= 2 * min(found, wanted) else f"is {found:,} instead of {wanted:,}"
