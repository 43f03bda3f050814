"""Copies of users' values, and whether one has been changed.

A value is pickled, except for its NumPy arrays. Those are copied with their strides, alignment and overlap, since a
strided view that became contiguous would time something else.
"""

import io
import pickle
import sys
import types
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_ALIGNMENT = 64
_CODE = (type, types.FunctionType, types.ModuleType, np.ufunc)


def _set_aside(index: int) -> Any:
    """Stands in a pickle for a value that was kept out of it. The unpickler supplies its own."""
    raise pickle.UnpicklingError(f"value {index} is not in this pickle")


def _is_plain_array(value: object) -> bool:
    return type(value) is np.ndarray and not value.dtype.hasobject and value.size > 0


def _is_jax_array(value: object) -> bool:
    """Nothing can change its values, but a call that it is donated to deletes it."""
    return bool(jax := sys.modules.get("jax")) and isinstance(value, getattr(jax, "Array", ()))


def _is_immutable(value: object) -> bool:
    """Code, with what Numba and JAX have compiled, and sentinels."""
    library = type(value).__module__.partition(".")[0]
    is_compiled = library in ("jax", "jaxlib") or (library == "numba" and callable(value))
    return isinstance(value, _CODE) or is_compiled or type(value) is object


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.aside: list[Any] = []

    def reducer_override(self, value: Any) -> Any:
        if type(value).__module__ == "numba.typed.typedlist" and len(value):
            return type(value), (list(value),)
        if value is _set_aside or not (_is_plain_array(value) or _is_immutable(value)):
            return NotImplemented
        self.aside.append(value)
        return _set_aside, (len(self.aside) - 1,)


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, aside: Sequence[Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._aside = aside

    def find_class(self, module: str, name: str) -> Any:
        is_aside = (module, name) == (__name__, _set_aside.__name__)
        return self._aside.__getitem__ if is_aside else super().find_class(module, name)


class Snapshot:
    """It refers to the value's arrays, so the value itself must be left alone."""

    def __init__(self, value: object) -> None:
        stream = io.BytesIO()
        pickler = _Pickler(stream)
        pickler.dump(value)
        self._pickled, self._aside = stream.getvalue(), pickler.aside

    def copy(self) -> Any:
        arrays = _copy_arrays([value for value in self._aside if _is_plain_array(value)])
        arrays |= {id(value): value.copy() for value in self._aside if _is_jax_array(value)}
        return _Unpickler(self._pickled, [arrays.get(id(value), value) for value in self._aside]).load()

    def watch(self, copy: object) -> "Snapshot":
        """What a fresh copy must keep matching. Its pickle may differ from the original's, as in a set's order."""
        watched = Snapshot(copy)
        own, originals = ([value for value in each._aside if _is_plain_array(value)] for each in (watched, self))
        # The originals save a third copy, if they are met in the same order.
        in_order = len(own) == len(originals) and all(map(_same, own, originals))
        arrays = dict(zip(map(id, own), originals, strict=True)) if in_order else _copy_arrays(own)
        watched._aside = [arrays.get(id(value), value) for value in watched._aside]
        return watched

    def matches(self, value: object) -> bool:
        try:
            now = Snapshot(value)
        except Exception:
            return False
        return now._pickled == self._pickled and all(map(_same, now._aside, self._aside))


def can_copy(value: object) -> bool:
    # A copy of a handle to device memory would free it twice.
    if type(value).__module__.startswith(("numba.cuda", "numba_cuda")):
        return False
    try:
        if not _is_plain_array(value):
            Snapshot(value).copy()
    except Exception:
        return False
    return True


def _same(one: Any, other: Any) -> bool:
    """Bit for bit, so that NaN equals itself and 0.0 is not -0.0."""
    if not (_is_plain_array(one) and _is_plain_array(other)):
        return one is other and not (_is_jax_array(one) and one.is_deleted())
    if len({(each.shape, each.dtype, each.strides, each.flags.writeable) for each in (one, other)}) > 1:
        return False
    if one.itemsize not in (1, 2, 4, 8):
        return bool(one.tobytes() == other.tobytes())
    return np.array_equal(one.view(f"u{one.itemsize}"), other.view(f"u{one.itemsize}"))


def _bounds(array: Array) -> tuple[int, int]:
    reaches = [stride * (length - 1) for length, stride in zip(array.shape, array.strides, strict=True)]
    start = array.ctypes.data
    return start + sum(min(reach, 0) for reach in reaches), start + sum(max(r, 0) for r in reaches) + array.itemsize


def _copy_arrays(arrays: Sequence[Array]) -> dict[int, Array]:
    """By the id of each original."""
    blocks: list[tuple[int, int, list[Array]]] = []
    for (low, high), array in sorted(((_bounds(array), array) for array in arrays), key=lambda pair: pair[0]):
        if blocks and low < blocks[-1][1]:
            start, end, members = blocks.pop()
            members.append(array)
            blocks.append((start, max(end, high), members))
        else:
            blocks.append((low, high, [array]))
    copies = {}
    for low, high, members in blocks:
        memory = np.empty(high - low + _ALIGNMENT, np.uint8)
        shift = (low - memory.ctypes.data) % _ALIGNMENT - low
        for array in members:
            copy: Array = np.ndarray(array.shape, array.dtype, memory, array.ctypes.data + shift, array.strides)
            copy[...] = array
            copy.flags.writeable = array.flags.writeable
            copies[id(array)] = copy
    return copies
