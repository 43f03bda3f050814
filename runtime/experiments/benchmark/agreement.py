"""Comparing an output with the baseline's, where a benchmark has no validator."""

import math
import reprlib
from collections.abc import Iterable
from enum import Enum
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import CaseFailure
from ..interface import Accuracy
from .outputs import NUMBERS, Labelled, is_sparse

# By the bytes of a float. Integers must be equal.
DEFAULT_TOLERANCES = {2: 1e-2, 4: 1e-4, 8: 1e-9}
# Up to this many numbers are several results, each with a scale of its own.
MOST_SEPARATE = 16
# One of those that is 0 but for rounding takes this share of the largest as its scale.
SMALLEST_SHARE = 1e-6


class Agreement:
    """Compares values from `on_host`. A Python float is taken to be as precise as the widest array among `inputs`."""

    def __init__(self, tolerance: float | None, inputs: Iterable[Any] = ()) -> None:
        # Whether it has passed over objects that define no equality.
        self.is_partial = False
        self._tolerance = tolerance
        floats = (each.real for each in inputs if isinstance(each, np.ndarray) and each.dtype.kind in "fc")
        self._float_bytes = max((each.itemsize for each in floats), default=8)

    def holds(self, got: Any, expected: Any) -> bool:
        try:
            self.compare(got, expected)
        except CaseFailure:
            return False
        return not self.is_partial

    def compare(self, got: Any, expected: Any, place: str = "the output", least_scale: float = 0.0) -> Accuracy:
        """The error of the worst part. Raises CaseFailure."""
        got, expected = _in_one_form(got, expected, place)
        if isinstance(expected, dict) and isinstance(got, dict):
            if got.keys() != expected.keys():
                raise _wrong(place, f"the keys {list(got)!r:.80}", f"{list(expected)!r:.80}")
            parts = [(key, got[key], value) for key, value in expected.items()]
        elif isinstance(expected, list) and isinstance(got, list) and not (_is_array(expected) and _is_array(got)):
            if len(got) != len(expected):
                raise _wrong(place, f"{len(got)} items", len(expected))
            parts = [(index, *pair) for index, pair in enumerate(zip(got, expected, strict=True))]
        else:
            return self._compare_values(got, expected, place, least_scale)
        sizes = (abs(float(other)) for _, _, other in parts if isinstance(other, float | np.floating))
        least_scale = SMALLEST_SHARE * max(filter(math.isfinite, sizes), default=0.0)
        found = [self.compare(own, other, f"{place}[{key!r}]", least_scale) for key, own, other in parts]
        return max(found, key=lambda accuracy: accuracy.error, default=Accuracy(0.0, self._tolerance or 0.0))

    def _compare_values(self, got: Any, expected: Any, place: str, least_scale: float) -> Accuracy:
        own, other = _as_numbers(got), _as_numbers(expected)
        if own is None or other is None:
            are_arrays = isinstance(got, np.ndarray) or isinstance(expected, np.ndarray)
            if got is not expected and _has_no_equality(got) and _has_no_equality(expected):
                self.is_partial = True
            elif not (np.array_equal(got, expected) if are_arrays else got == expected):
                raise _wrong(place, reprlib.repr(got), reprlib.repr(expected))
            return Accuracy(0.0, 0.0)
        if own.shape != other.shape:
            raise _wrong(place, f"the shape {own.shape}", other.shape)
        are_arrays = own.ndim > 0 and isinstance(got, np.ndarray) and isinstance(expected, np.ndarray)
        if self._tolerance is None and are_arrays and own.dtype != other.dtype:
            raise _wrong(place, f"the dtype {own.dtype}", f"{other.dtype} (a `tolerance` allows that)")
        allowed = self._allowed(expected, other)
        differs = own != other
        if not differs.any():
            return Accuracy(0.0, allowed)
        with np.errstate(all="ignore"):
            wide = np.result_type(own, other, np.float64)
            scale = np.abs(other[np.isfinite(other)].astype(wide)).max(initial=least_scale)
            errors = np.where(differs, np.abs(own.astype(wide) - other.astype(wide)) / scale, 0.0)
        # NaN counts as the largest, and large integers can differ by less than a float resolves.
        worst = np.unravel_index(np.argmax(errors if allowed else differs), errors.shape)
        if not allowed or not errors[worst] <= allowed:
            index = f"[{', '.join(map(str, worst))}]" if worst else ""
            raise _wrong(place + index, own[worst], f"{other[worst]} (error {errors[worst]:.2g}, allowed {allowed:g})")
        return Accuracy(float(errors[worst]), allowed)

    def _allowed(self, expected: Any, numbers: NDArray[Any]) -> float:
        """By the baseline alone, so that no rival can loosen its own."""
        if self._tolerance is not None:
            return self._tolerance
        if numbers.dtype.kind not in "fc":
            return 0.0
        # Numba returns a float32 as a Python float.
        widest = 8 if hasattr(expected, "dtype") else self._float_bytes
        return DEFAULT_TOLERANCES[min(8, widest, numbers.real.itemsize)]


def _in_one_form(got: Any, expected: Any, place: str) -> tuple[Any, Any]:
    if isinstance(got, Labelled) and isinstance(expected, Labelled):
        return got.parts, expected.parts
    if is_sparse(got) and is_sparse(expected):
        if got.shape != expected.shape:
            raise _wrong(place, f"the shape {got.shape}", expected.shape)
        stored = (got.astype(bool) + expected.astype(bool)).nonzero()
        own, other = (np.ravel(each[stored]) if stored[0].size else each.data[:0] for each in (got, expected))
        return {"nonzeros": own}, {"nonzeros": other}
    own, other = (
        each.cells if isinstance(each, Labelled) else each.toarray() if is_sparse(each) else each
        for each in (got, expected)
    )
    return own, other


def _is_array(items: list[Any]) -> bool:
    while items and all(type(row) is list and len(row) == len(items[0]) for row in items):
        items = list(chain.from_iterable(items))
    return len(items) > MOST_SEPARATE and all(issubclass(kind, NUMBERS) for kind in set(map(type, items)))


def _as_numbers(value: Any) -> NDArray[Any] | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biufc" else None


def _has_no_equality(value: object) -> bool:
    """None and the members of an enum are equal to themselves alone on purpose."""
    return type(value).__eq__ is object.__eq__ and value is not None and not isinstance(value, Enum | type)


def _wrong(place: str, got: object, expected: object) -> CaseFailure:
    return CaseFailure("wrong", f"{place} has {got} where the baseline's has {expected}")
