"""Users' values as plain data that can be compared, and that no later call can overwrite."""

import sys
from collections import deque
from collections.abc import Iterator, Mapping, ValuesView
from dataclasses import dataclass, fields, is_dataclass
from io import BytesIO, StringIO
from types import SimpleNamespace
from typing import Any

import numpy as np

NUMBERS = (bool, int, float, complex, np.bool_, np.number)


@dataclass(frozen=True)
class Labelled:
    """A pandas series or frame. Its labels count against another such, and its cells alone against a bare array."""

    parts: dict[str, Any]
    cells: Any


def is_sparse(value: object) -> bool:
    # Not imported here, as that takes as long as measuring a small benchmark.
    return bool((sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value))


def on_host(output: Any) -> Any:
    """A copy in dicts, lists and NumPy arrays, as far as that goes."""
    if isinstance(output, NUMBERS):
        return output
    if is_sparse(output):
        return output.tocsr(copy=True)
    if isinstance(output, Mapping):
        return {key: on_host(value) for key, value in output.items()}
    if is_dataclass(output) and not isinstance(output, type):
        return {field.name: on_host(getattr(output, field.name)) for field in fields(output)}
    if isinstance(output, SimpleNamespace):
        return on_host(vars(output))
    if isinstance(output, np.ma.MaskedArray):
        return {"mask": on_host(np.ma.getmaskarray(output)), "data": on_host(output.filled(0))}
    if isinstance(output, BytesIO | StringIO):
        return output.getvalue()
    if isinstance(output, tuple | list | deque | ValuesView | Iterator):
        return [item if isinstance(item, NUMBERS) else on_host(item) for item in output]
    if isinstance(output, set | bytearray):
        return output.copy()
    if (pandas := sys.modules.get("pandas")) and isinstance(output, pandas.Series | pandas.DataFrame):
        return _labelled(output)
    if hasattr(output, "copy_to_host"):
        output = output.copy_to_host()
    elif hasattr(output, "detach"):
        output = output.detach().cpu().numpy()
    elif hasattr(output, "__cuda_array_interface__") and hasattr(output, "get"):
        output = output.get()
    return _plain(np.array(output)) if hasattr(output, "__array__") else output


def _labelled(table: Any) -> Labelled:
    cells = on_host(table.to_numpy())
    parts = {"index": on_host(table.index.to_numpy()), "values": cells}
    if table.ndim == 2:
        parts |= {"columns": on_host(list(table.columns)), "values": [on_host(c.to_numpy()) for _, c in table.items()]}
    return Labelled(parts, cells)


def _plain(array: Any) -> Any:
    """Records and objects can hold floats, which must not be compared exactly."""
    if array.dtype.names:
        return {name: _plain(array[name]) for name in array.dtype.names}
    return on_host(array.tolist()) if array.dtype.hasobject else array
