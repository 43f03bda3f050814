"""A benchmark's inputs, made one at a time, and the same however they are consumed."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import CaseFailure
from ...results.model import Point

_END = object()


@dataclass(frozen=True)
class Input:
    point: Point
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class Inputs:
    def __init__(self, load_generator: Callable[[], Callable[[], Any]], seed: int) -> None:
        self.made = 0
        self._seen: Counter[str] = Counter()
        self._entropy = random.Random(seed)
        self._states: tuple[Any, Any] = (
            random.Random(seed).getstate(),
            np.random.RandomState(seed % 2**32).get_state(legacy=False),
        )
        with self._own_randomness():
            yielded = load_generator()()
        try:
            self._items = iter(yielded)
        except TypeError:
            raise CaseFailure("error", f"the input generator must yield dicts, and returned {yielded!r:.60}") from None

    def next(self) -> Input | None:
        with self._own_randomness():
            item = next(self._items, _END)
        if item is _END:
            return None
        self.made += 1
        made = self._read(item)
        label = repr(made.point)
        self._seen[label] += 1
        if self._seen[label] > 1:
            # Otherwise it would have the key of an earlier input, and hide its results.
            made.point["repeat"] = self._seen[label]
        return made

    @contextmanager
    def _own_randomness(self) -> Iterator[None]:
        """What implementations draw between two inputs must not change the second."""
        random.setstate(self._states[0])
        np.random.set_state(self._states[1])
        # This is where `default_rng()` gets its seed when it is given none.
        seeding = vars(np.random.bit_generator)
        entropy, seeding["randbits"] = seeding.get("randbits"), self._entropy.getrandbits
        try:
            yield
        finally:
            seeding["randbits"] = entropy
            self._states = random.getstate(), np.random.get_state(legacy=False)

    def _read(self, item: object) -> Input:
        if not isinstance(item, Mapping) or "x" not in item or not {"input_args", "input_kwargs"} & item.keys():
            found = f"has the keys {list(item)}" if isinstance(item, Mapping) else f"is a {type(item).__name__}"
            raise self._fault(f"must be a dict of category, x, input_args and input_kwargs, and {found}")
        args, kwargs = item.get("input_args", ()), item.get("input_kwargs", {})
        if not isinstance(args, tuple | list):
            raise self._fault(f"has input_args of type {type(args).__name__}: write a tuple, as in (values,)")
        if not isinstance(kwargs, Mapping):
            raise self._fault(f"has input_kwargs of type {type(kwargs).__name__}: write a dict")
        category = item.get("category", ())
        labels = category if isinstance(category, tuple | list) else [category]
        return Input({"category": list(map(str, labels)), "x": _plain(item["x"])}, tuple(args), dict(kwargs))

    def _fault(self, problem: str) -> CaseFailure:
        return CaseFailure("error", f"input {self.made} of the generator {problem}")


def _plain(x: Any) -> int | float | str:
    if isinstance(x, np.generic | np.ndarray) and x.ndim == 0:
        x = x.item()
    if type(x) is int or (type(x) is float and math.isfinite(x)):
        return x
    return str(x)
