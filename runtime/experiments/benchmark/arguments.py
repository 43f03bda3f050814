"""One input's arguments: the generator's own, which nobody is given, and one copy that implementations share."""

from typing import Any

import numpy as np

from .generator import Input
from .snapshot import Snapshot, can_copy
from .waiting import wait_for_inputs

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def by_name(arguments: Arguments) -> dict[str, Any]:
    args, kwargs = arguments
    return {**{f"argument {place}": value for place, value in enumerate(args, 1)}, **kwargs}


class InputSet:
    def __init__(self, made: Input) -> None:
        self.original: Arguments = made.args, made.kwargs
        named = by_name(self.original)
        uncopyable = {name: value for name, value in named.items() if not can_copy(value)}
        self.caveats = [
            f"{name} ({type(value).__name__}) cannot be copied, so a change to it would go unnoticed"
            for name, value in uncopyable.items()
        ]
        self.may_hold_cycles = not all(isinstance(value, np.ndarray) or np.isscalar(value) for value in named.values())
        self._pristine = Snapshot(self.original, {id(value) for value in uncopyable.values()})
        self._lent: tuple[Arguments, Snapshot] | None = None

    def fresh(self) -> Arguments:
        arguments: Arguments = self._pristine.copy()
        wait_for_inputs(arguments)
        return arguments

    def shared(self) -> Arguments:
        if self._lent is None:
            arguments = self.fresh()
            self._lent = arguments, self._pristine.watch(arguments)
        return self._lent[0]

    def discard_if_changed(self) -> bool:
        """Whether the shared copy was changed. If so, the next to ask gets a new one."""
        if self._lent is None or self._lent[1].matches(self._lent[0]):
            return False
        self._lent = None
        return True
