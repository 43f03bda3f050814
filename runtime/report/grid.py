"""Tables in the terminal."""

from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

_GAP = "   "


class Grid:
    """Rich takes a millisecond to lay out a row, so it gets only the tables that need wrapping."""

    def __init__(self, *headers: Text) -> None:
        self._rows = [list(headers)]

    def add_row(self, *cells: Text | str) -> None:
        filled = [*cells, *[""] * (len(self._rows[0]) - len(cells))]
        self._rows.append([cell if isinstance(cell, Text) else Text(cell) for cell in filled])

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table | Segment]:
        lengths = [[cell_len(cell.plain) for cell in row] for row in self._rows]
        widths = [max(column) for column in zip(*lengths, strict=True)]
        width = sum(widths) + len(_GAP) * (len(widths) - 1)
        is_plain = not any(cell.spans or "\n" in cell.plain for row in self._rows for cell in row)
        if not is_plain or width > options.max_width or options.ascii_only or 0 in widths:
            yield self.as_table()
            return
        for place, (row, own) in enumerate(zip(self._rows, lengths, strict=True)):
            pending = ""
            for column, (cell, length, full) in enumerate(zip(row, own, widths, strict=True)):
                pending += _GAP * bool(column)
                if style := cell.style if place else "table.header":
                    yield from (Segment(pending), Segment(cell.plain, console.get_style(style)))
                    pending = " " * (full - length)
                else:
                    pending += cell.plain + " " * (full - length)
            yield from (Segment(pending), Segment.line())
            if not place:
                yield from (Segment("─" * width), Segment.line())

    def as_table(self) -> Table:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for header in self._rows[0]:
            table.add_column(header, overflow="fold")
        for row in self._rows[1:]:
            table.add_row(*row)
        return table
