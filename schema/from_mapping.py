"""Reads a spec that a program hands over as a mapping."""

import os
import sys
from collections.abc import Mapping, Sequence, Set
from numbers import Integral, Real

from .errors import Fault, Position
from .limits import Budget
from .node import Node
from .source import Source
from .text import Text
from .wording import key_path


def read_mapping(mapping: Mapping[str, object], faults: list[Fault]) -> Node:
    """Adds faults to `faults`, and raises SpecError past a limit. A position names the path of keys."""
    budget = Budget()

    def convert(value: object, path: tuple[str | int, ...]) -> Node:
        position = Position(f"<spec {key_path(path)}>" if path else "<spec>")
        spelling = _spell(value)
        budget.spend(position, len(path), len(spelling or ""))
        if spelling is not None:
            return Node(position, spelling, Text(spelling, Source(position.file, spelling).position))
        if value is None:
            return Node(position, None)
        if isinstance(value, Mapping):
            return Node(position, {str(key): convert(item, (*path, str(key))) for key, item in value.items()})
        if isinstance(value, Sequence | Set) and not isinstance(value, bytes):
            items = sorted(value, key=str) if isinstance(value, Set) else value
            return Node(position, [convert(item, (*path, index)) for index, item in enumerate(items)])
        help = "use strings, numbers, lists and dicts; give an array as {'file': 'A.npy'}"
        faults.append(Fault(position, f"a spec cannot hold a value of type {type(value).__name__}", help))
        return Node(position, None, faulty=True)

    return convert(mapping, ())


def _spell(value: object) -> str | None:
    """A scalar as it would be typed in a file, so that both are checked alike."""
    match value:
        case str():
            return str.__str__(value)
        case bool():
            return str(value)
        case os.PathLike():
            return os.fsdecode(value)
        case Integral():
            return str(int(value)) if abs(int(value)) <= sys.float_info.max else "inf"
        case Real():
            return repr(float(value))
    return None
