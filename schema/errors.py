"""Faults in a spec, each with its place and cause."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_EXCERPT_WIDTH = 120


class Position(NamedTuple):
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
            before, after = _excerpt(place)
            lines.append(f"  {place.line} | {before}{after}")
            lines.append(f"  {' ' * len(str(place.line))} | {' ' * _width(before)}^")
        if self.help:
            lines.append(f"  help: {self.help}")
        return "\n".join(map(_printable, lines))


class SpecError(ValueError):
    """Every fault that was found, in the order of their places."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = in_order(faults)
        super().__init__(self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


def in_order(faults: Iterable[Fault]) -> tuple[Fault, ...]:
    """Each fault once, in the order of their places."""
    return tuple(sorted(dict.fromkeys(faults), key=lambda fault: fault.position))


def _excerpt(place: Position) -> tuple[str, str]:
    """The source line on either side of the caret, cut down to fit a terminal."""
    line, caret = place.source_line, max(place.column - 1, 0)
    first = max(0, min(caret - _EXCERPT_WIDTH // 2, len(line) - _EXCERPT_WIDTH))
    last = first + _EXCERPT_WIDTH
    return ("…" if first else "") + line[first:caret], line[caret:last] + ("…" if last < len(line) else "")


def _printable(line: str) -> str:
    """Tabs would move the caret, and control characters would reach the terminal."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in line)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
