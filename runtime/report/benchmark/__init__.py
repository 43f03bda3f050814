"""The view of function benchmarks: times and speed-ups over a baseline."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from ...results.model import Result
from ...units import format_seconds
from ..summary import grouped
from ..terminal import grid, plain, styled_outcome
from .sheets import Cell, format_speedup, sheets


def print_results(results: Sequence[Result], out: Console) -> None:
    for own in grouped(results, lambda result: result.spec).values():
        for sheet in sheets(own):
            names = [name for name in sheet.names if name not in sheet.skipped]
            if not names:
                continue
            out.print(plain(f"\n{own[0].spec}, {sheet.caption}, speed-ups over {sheet.about.baseline}", "bold"))
            made = grid("category", sheet.about.xlabel or "x", *names)
            for category in sheet.categories:
                for row in category.rows:
                    made.add_row(plain(category.title), plain(row.label), *(_text(row.cells.get(n)) for n in names))
            out.print(made)


def _text(cell: Cell | None) -> Text:
    if cell is None:
        return Text()
    if cell.time is None:
        return styled_outcome(cell.result)
    speedup = format_speedup(cell.speedup.value) if cell.speedup and not cell.is_baseline else ""
    return plain("  ".join(filter(None, [format_seconds(cell.time.value), speedup, cell.doubt])))
