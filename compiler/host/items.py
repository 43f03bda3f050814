"""Filling a list of keypoints, coordinates or lines."""

from typing import Any


def store(table: Any, length: Any, *columns: Any) -> None:
    """As many items as fit. The first column is an array; others may be one number for all, or left out for zeros."""
    length[...] = kept = min(len(columns[0]), len(table))
    table[...] = 0
    for index, column in enumerate(columns):
        table[:kept, index] = column[:kept] if getattr(column, "ndim", 0) else column


def store_keypoints(table: Any, length: Any, x: Any, y: Any, strength: Any, tracked: Any = 1) -> None:
    store(table, length, x, y, strength, 0, 0, tracked)
