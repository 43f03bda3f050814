"""Whether data has the properties that its spec declares. A plan trusts them, and is wrong if they are false."""

from collections.abc import Collection
from typing import Any

import numpy as np

from .linalg.properties import declared

Array = np.ndarray[Any, Any]


def violation(array: Array, properties: Collection[str]) -> str | None:
    """The first property that does not hold, and where. Zeros must be exact; the rest, to rounding."""
    values = np.asarray(array)
    # Data is often made in float32 and stored wider.
    narrow = values.dtype == np.float32 or bool((values.astype(np.float32) == values).all())
    rounding = float(np.finfo(np.float32 if narrow else np.float64).eps) * 16 * max(values.shape, default=1) ** 0.5
    values = values.astype(np.float64)
    for name in sorted(properties, key=lambda name: (name in ("spd", "spsd", "orthogonal"), name)):
        if cause := _cause(values, name, rounding):
            return f"declared {name}, but {cause}"
    return None


def _place(mask: Array) -> tuple[int, ...]:
    return tuple(int(index) for index in np.unravel_index(np.argmax(mask), mask.shape))


def _cause(values: Array, name: str, rounding: float) -> str | None:
    if not np.isfinite(values).all():
        return "it holds a NaN or an infinity"
    if name == "positive":
        smallest = (np.diagonal(values) if values.ndim == 2 else values).min()
        return None if smallest > 0 else f"it holds {smallest:g}"
    known, symmetric = declared(values.shape[0], values.shape[1], [name])
    outside = (np.tril(values, -known.below - 1) != 0) | (np.triu(values, known.above + 1) != 0)
    if outside.any():
        return f"element {list(_place(outside))} is {values[_place(outside)]:g}, not 0"
    if name == "orthogonal":
        tall = values if values.shape[0] >= values.shape[1] else values.T
        error = np.abs(tall.T @ tall - np.eye(tall.shape[1])).max()
        return None if error <= rounding else f"its Gram matrix differs from the identity by {error:.3g}"
    if symmetric:
        return _asymmetry(values, rounding) or (_indefiniteness(values, name, rounding) if known.sign else None)
    return None


def _asymmetry(values: Array, rounding: float) -> str | None:
    # Each element is judged on the scale of its own row and column, so small ones count too.
    scale = np.sqrt(np.abs(values).max(axis=1))
    unequal = np.abs(values - values.T) > rounding * np.outer(scale, scale)
    if not unequal.any():
        return None
    row, column = _place(unequal)
    return f"element {[row, column]} is {values[row, column]} and {[column, row]} is {values[column, row]}"


def _indefiniteness(values: Array, name: str, rounding: float) -> str | None:
    shift = 0 if name == "spd" else rounding * np.linalg.norm(values) + np.finfo(np.float64).tiny
    try:
        np.linalg.cholesky(values + shift * np.eye(len(values)))
    except np.linalg.LinAlgError:
        return f"its smallest eigenvalue is {np.linalg.eigvalsh(values)[0]:.3g}"
    return None
