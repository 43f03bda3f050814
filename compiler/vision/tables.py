"""Parameters that are lists of numbers: tables, matrices and grids of points."""

from dataclasses import dataclass
from typing import Any

from .parameters import Parameter


@dataclass(frozen=True)
class ListOf(Parameter):
    """Its items are alike: where they are lists, of one length."""

    item: Parameter
    shortest: int
    longest: int

    @property
    def wanted(self) -> str:
        count = self.shortest if self.shortest == self.longest else f"{self.shortest} to {self.longest}"
        return f"a list of {count}, each {self.item.wanted}"

    def accept(self, value: object) -> tuple[Any, ...] | None:
        if not isinstance(value, list) or not self.shortest <= len(value) <= self.longest:
            return None
        items = tuple(map(self.item.accept, value))
        is_ragged = len({len(each) for each in items if isinstance(each, tuple)}) > 1
        return None if None in items or is_ragged else items
