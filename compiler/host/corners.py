"""From a plane of scores, which is zero but at the candidates, to a list of corners."""

import math
from typing import Any

import numpy as np

from .items import store_keypoints
from .native import native

_INDEX_BITS = 32


def in_rows(scores: Any, table: Any, length: Any, count: Any) -> None:
    """A score is one more than its corner's strength, which may be 0."""
    is_corner = scores != 0
    count[...] = total = int(np.count_nonzero(is_corner))
    # Rows that are likely to fill the list are searched first.
    places = np.flatnonzero(is_corner[: 2 * len(scores) * len(table) // max(total, 1) + 8])
    if len(places) < min(total, len(table)):
        places = np.flatnonzero(is_corner)
    _store(scores, places[: len(table)], table, length, 1)


def strongest_apart(scores: Any, table: Any, length: Any, count: Any, distance: float) -> None:
    """From the strongest down, each is kept unless one that was kept is nearer than `distance`."""
    places = _candidates(scores.reshape(-1))
    # Positive floats are ordered as their bits are, and plain integers sort fastest.
    keys = (~scores.view(np.int32).take(places)).astype(np.int64) << _INDEX_BITS | places
    keys.sort()
    places = keys & 2**_INDEX_BITS - 1
    if distance > 1:
        offsets = np.arange(1 - math.ceil(distance), math.ceil(distance))
        places = places.compress(_apart(places, *scores.shape, np.hypot(offsets[:, None], offsets) < distance))
    count[...] = len(places)
    _store(scores, places[: len(table)], table, length)


def _store(scores: Any, places: Any, table: Any, length: Any, excess: int = 0) -> None:
    y, x = np.divmod(places, scores.shape[1])
    store_keypoints(table, length, x, y, scores.take(places) - excess)


@native(np.flatnonzero)
def _candidates(scores: Any) -> Any:
    """With no branch, as none could be predicted."""
    places, count = np.empty(len(scores), np.int32), np.uint64(0)
    for place in range(len(scores)):
        places[count] = place
        count += np.uint64(scores[place] > 0)
    return places[:count]


def _apart_by_slices(places: Any, height: int, width: int, disc: Any) -> Any:
    side, kept = len(disc), np.zeros(len(places), bool)
    covered = np.zeros((height + side, width + side), bool)
    for index, place in enumerate(places.tolist()):
        y, x = divmod(place, width)
        if not covered[y + side // 2, x + side // 2]:
            kept[index] = True
            covered[y : y + side, x : x + side] |= disc
    return kept


@native(_apart_by_slices)
def _apart(places: Any, height: int, width: int, disc: Any) -> Any:
    """A bit a pixel, in columns of words, keeps the map in cache and a disc's rows side by side."""
    side, kept = len(disc), np.zeros(len(places), np.bool_)
    spans = np.zeros(side, np.int64)
    for row in range(side):
        for column in range(side):
            spans[row] |= np.int64(disc[row, column]) << column
    covered = np.zeros(((width + side) // 64 + 2, height + side), np.int64)
    for index in range(len(places)):
        y = np.int64(np.uint32(places[index]) // np.uint32(width))
        x = places[index] - y * width
        centre = x + side // 2
        if covered[centre >> 6, y + side // 2] >> (centre & 63) & 1:
            continue
        kept[index], word, shift = True, x >> 6, x & 63
        for row in range(side):
            covered[word, y + row] |= spans[row] << shift
        if shift + side > 64:
            for row in range(side):
                covered[word + 1, y + row] |= spans[row] >> 64 - shift
    return kept
