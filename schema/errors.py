"""Faults in a spec, each with its place and cause."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Position:
    """A place in a file. Lines and columns count from 1, and are 0 where there is no text to point at."""

    file: str
    line: int = 0
    column: int = 0
    source_line: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


@dataclass(frozen=True)
class Fault:
    position: Position
    message: str
    help: str | None = None

    def __str__(self) -> str:
        place = self.position
        lines = [f"{place}: {self.message}"]
        if place.source_line:
            lines.append(f"  {place.line} | {place.source_line}")
            lines.append(f"  {' ' * len(str(place.line))} | {' ' * (place.column - 1)}^")
        if self.help:
            lines.append(f"  help: {self.help}")
        return "\n".join(lines)


class SpecError(ValueError):
    """Every fault that was found, in the order of their places."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(sorted(dict.fromkeys(faults), key=lambda fault: fault.position))
        super().__init__(self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))
