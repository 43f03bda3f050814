"""One input's arguments: the generator's own, which nobody is given, and one copy that implementations share."""

from collections.abc import Iterator
from io import IOBase
from typing import Any

import numpy as np

from ...errors import CaseFailure
from .generator import Input
from .leftovers import Leftovers
from .snapshot import Snapshot, can_copy
from .waiting import wait_for_inputs

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def by_name(arguments: Arguments) -> dict[str, Any]:
    args, kwargs = arguments
    return {**{f"argument {place}": value for place, value in enumerate(args, 1)}, **kwargs}


class InputSet:
    def __init__(self, made: Input) -> None:
        self.original: Arguments = made.args, made.kwargs
        self._named = named = by_name(self.original)
        copyable = {name: value for name, value in named.items() if can_copy(value)}
        self.caveats = [_caveat(name, value) for name, value in named.items() if name not in copyable]
        self.may_hold_cycles = not all(isinstance(value, np.ndarray) or np.isscalar(value) for value in named.values())
        self.leftovers = Leftovers()
        self._pristine = Snapshot(copyable)
        self._lent: tuple[dict[str, Any], Snapshot, Arguments] | None = None

    def fresh(self) -> Arguments:
        return self._arguments(self._pristine.copy())

    def shared(self) -> Arguments:
        if self._lent is None:
            copies = self._pristine.copy()
            self._lent = copies, self._pristine.watch(copies), self._arguments(copies)
        return self._lent[2]

    def discard_if_changed(self) -> bool:
        """Whether the shared copy was changed. If so, the next to ask gets a new one."""
        if self._lent is None or self._lent[1].matches(self._lent[0]):
            return False
        self._lent = None
        return True

    def _arguments(self, copies: dict[str, Any]) -> Arguments:
        values = [*(self._named | copies).values()]
        count = len(self.original[0])
        arguments = tuple(values[:count]), dict(zip(self.original[1], values[count:], strict=True))
        wait_for_inputs(arguments)
        return arguments


def _caveat(name: str, value: object) -> str:
    problem = f"{name} ({type(value).__name__}) cannot be copied"
    if isinstance(value, Iterator) and not isinstance(value, IOBase):
        raise CaseFailure("error", f"{problem}, and the first call would use it up: give a list, or `iter` of one")
    return f"{problem}, so a change to it would go unnoticed"
