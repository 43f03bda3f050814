"""Positions in a file, down to each character of a YAML scalar."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from yaml.scanner import Scanner

from .errors import Position

_BREAKS = "\r\n\x85\u2028\u2029"
_LINE_BREAK = re.compile(f"\r\n|[{_BREAKS}]")
_ANCHOR_AND_TAG = rf"(?:(?:&[-A-Za-z0-9_]+|!\S*)(?:[ \t{_BREAKS}]|#[^{_BREAKS}]*)*)*"
_OPENING = re.compile(_ANCHOR_AND_TAG + rf"""(?:["']|[|>][^{_BREAKS}]*)?""")
# How one character of the value is spelled, by the scalar's style.
_SPELLINGS = {'"': re.compile(r"\\(?:x..|u....|U........|.)|\S", re.DOTALL), "'": re.compile(r"''|\S")}
_VISIBLE = re.compile(r"\S")


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    def position(self, index: int) -> Position:
        """The position of `text[index]`."""
        line = bisect_right(self._line_starts, index) - 1
        return Position(self.name, line + 1, index - self._line_starts[line] + 1, self._lines[line])

    def index(self, line: int, column: int) -> int:
        """The index of one of PyYAML's marks, which count from 0 and may lie past the last line."""
        if line >= len(self._lines):
            return len(self.text)
        return self._line_starts[line] + column

    @cached_property
    def _lines(self) -> list[str]:
        return _LINE_BREAK.split(self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_BREAK.finditer(self.text))]


@dataclass(frozen=True)
class ScalarLocator:
    """Maps offsets in a scalar's value to the file.

    Folding and indentation only ever change white space, so the k-th visible character of the value is
    the k-th one spelled in the file, whatever the style.
    """

    source: Source
    start: int
    end: int
    style: str
    value: str

    def __call__(self, offset: int) -> Position:
        offsets, spans = self._offsets, self._spans
        rank = bisect_left(offsets, offset)
        if rank < len(offsets) and offsets[rank] == offset:
            return self.source.position(spans[rank][0])
        if not offsets:
            return self.source.position(self.start)
        # White space is counted from a visible neighbour on its own line.
        if rank == 0 or (rank < len(offsets) and "\n" in self.value[offsets[rank - 1] : offset]):
            neighbour, distance = self.source.position(spans[rank][0]), offset - offsets[rank]
        else:
            neighbour, distance = self.source.position(spans[rank - 1][1] - 1), offset - offsets[rank - 1]
        column = min(max(neighbour.column + distance, 1), len(neighbour.source_line) + 1)
        return Position(neighbour.file, neighbour.line, column, neighbour.source_line)

    @cached_property
    def _offsets(self) -> list[int]:
        return [match.start() for match in _VISIBLE.finditer(self.value)]

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return [match.span() for match in self._spellings() if not _is_escaped_space(match[0])]

    def _spellings(self) -> Iterator[re.Match[str]]:
        opening = _OPENING.match(self.source.text, self.start)
        first = opening.end() if opening else self.start
        return _SPELLINGS.get(self.style, _VISIBLE).finditer(self.source.text, first, self.end)


def _is_escaped_space(spelling: str) -> bool:
    if len(spelling) == 1 or spelling[0] != "\\":
        return False
    letter, digits = spelling[1], spelling[2:]
    return (chr(int(digits, 16)) if digits else Scanner.ESCAPE_REPLACEMENTS.get(letter, letter)).isspace()
