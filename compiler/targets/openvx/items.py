"""Lists and their counts, in the form that every engine gives them."""

from typing import Any

import numpy as np

from ...host.items import store
from ...vision.items import FIELDS, Items
from . import objects
from .context import Scope


class ItemTable:
    def __init__(self, scope: Scope, type: Items) -> None:
        self._type, self._array = type, objects.Items(scope, type.format, type.capacity)
        self.handle = self._array.handle

    def read(self) -> tuple[Any, Any]:
        table, length = (np.empty(layout.shape, layout.dtype) for layout in self._type.layouts)
        items = self._array.read()
        store(table, length, *(items[name] for name in FIELDS[self._type.format][1]))
        return table, length

    def write(self, value: tuple[Any, Any]) -> None:
        table, length = value
        self._array.write(np.rec.fromarrays(list(table[: int(length)].T), objects.ITEMS[self._type.format][1]))


class Count:
    """A scalar that holds a `vx_size`."""

    def __init__(self, scope: Scope) -> None:
        self._scalar = objects.scalar(scope, "size")
        self.handle, self.write = self._scalar.handle, self._scalar.write

    def read(self) -> Any:
        return self._scalar.read().astype(np.int64)
