"""Comparing an output with the baseline's, where a benchmark has no validator."""

import reprlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import CaseFailure
from ..interface import Accuracy

# By the bytes of a float. Integers must be equal.
DEFAULT_TOLERANCES = {2: 1e-2, 4: 1e-4, 8: 1e-9}
_NUMBERS = (bool, int, float, complex)


def on_host(output: Any) -> Any:
    """A copy in dicts, lists and NumPy arrays, which no later call can overwrite."""
    if isinstance(output, Mapping):
        return {key: on_host(value) for key, value in output.items()}
    if is_dataclass(output):
        return {field.name: on_host(getattr(output, field.name)) for field in fields(output)}
    if isinstance(output, SimpleNamespace):
        return on_host(vars(output))
    if isinstance(output, np.ma.MaskedArray):
        return {"mask": np.ma.getmaskarray(output).copy(), "data": np.array(output.filled(0))}
    if isinstance(output, tuple | list | Iterator):
        return [item if type(item) in _NUMBERS else on_host(item) for item in output]
    if isinstance(output, set | bytearray):
        return output.copy()
    # Not imported here, as that takes as long as measuring a small benchmark.
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(output):
        return output.toarray()
    if hasattr(output, "copy_to_host"):
        return output.copy_to_host()
    if hasattr(output, "detach"):
        output = output.detach().cpu().numpy()
    elif hasattr(output, "__cuda_array_interface__") and hasattr(output, "get"):
        output = output.get()
    return np.array(output) if hasattr(output, "__array__") else output


def compare(got: Any, expected: Any, tolerance: float | None, place: str = "the output") -> Accuracy:
    """Of two values from `on_host`: the error of the worst part. Raises CaseFailure."""
    if isinstance(expected, dict) and isinstance(got, dict):
        if got.keys() != expected.keys():
            raise _wrong(place, f"the keys {list(got)!r:.80}", f"{list(expected)!r:.80}")
        parts = [(key, got[key], value) for key, value in expected.items()]
    elif isinstance(expected, list) and isinstance(got, list) and not (_is_vector(expected) and _is_vector(got)):
        if len(got) != len(expected):
            raise _wrong(place, f"{len(got)} items", len(expected))
        parts = [(index, *pair) for index, pair in enumerate(zip(got, expected, strict=True))]
    else:
        return _compare_values(got, expected, tolerance, place)
    found = [compare(own, other, tolerance, f"{place}[{key!r}]") for key, own, other in parts]
    return max(found, key=lambda accuracy: accuracy.error, default=Accuracy(0.0, tolerance or 0.0))


def agrees(got: Any, expected: Any, tolerance: float | None) -> bool:
    try:
        compare(got, expected, tolerance)
    except CaseFailure:
        return False
    return True


def _is_vector(items: list[Any]) -> bool:
    """A short or mixed list is several results, each with a scale of its own."""
    return len(items) > 16 and type(items[0]) in _NUMBERS and len(set(map(type, items))) == 1


def _as_numbers(value: Any) -> NDArray[Any] | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biufc" else None


def _compare_values(got: Any, expected: Any, tolerance: float | None, place: str) -> Accuracy:
    own, other = _as_numbers(got), _as_numbers(expected)
    if own is None or other is None:
        are_arrays = isinstance(got, np.ndarray) or isinstance(expected, np.ndarray)
        if not (np.array_equal(got, expected) if are_arrays else got == expected):
            raise _wrong(place, reprlib.repr(got), reprlib.repr(expected))
        return Accuracy(0.0, 0.0)
    if own.shape != other.shape:
        raise _wrong(place, f"the shape {own.shape}", other.shape)
    are_arrays = own.ndim > 0 and isinstance(got, np.ndarray) and isinstance(expected, np.ndarray)
    if tolerance is None and are_arrays and own.dtype != other.dtype:
        raise _wrong(place, f"the dtype {own.dtype}", f"{other.dtype} (a `tolerance` allows that)")
    allowed = _default_tolerance(own, other) if tolerance is None else tolerance
    differs = own != other
    if not differs.any():
        return Accuracy(0.0, allowed)
    with np.errstate(all="ignore"):
        wide = np.result_type(own, other, np.float64)
        scale = np.abs(other[np.isfinite(other)].astype(wide)).max(initial=0.0)
        errors = np.where(differs, np.abs(own.astype(wide) - other.astype(wide)) / scale, 0.0)
    # NaN counts as the largest, and large integers can differ by less than a float resolves.
    worst = np.unravel_index(np.argmax(errors if allowed else differs), errors.shape)
    if not allowed or not errors[worst] <= allowed:
        index = f"[{', '.join(map(str, worst))}]" if worst else ""
        raise _wrong(place + index, own[worst], f"{other[worst]} (error {errors[worst]:.2g}, allowed {allowed:g})")
    return Accuracy(float(errors[worst]), allowed)


def _default_tolerance(own: NDArray[Any], other: NDArray[Any]) -> float:
    if other.dtype.kind not in "fc":
        return 0.0
    # Numba returns a float32 as a Python float, so the coarser of the two counts.
    narrowest = min(8, *(array.real.itemsize for array in (own, other) if array.dtype.kind in "fc"))
    return DEFAULT_TOLERANCES[narrowest]


def _wrong(place: str, got: object, expected: object) -> CaseFailure:
    return CaseFailure("wrong", f"{place} has {got} where the baseline's has {expected}")
