"""Results as tables in the terminal."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ..results.model import Result
from ..units import format_point, format_seconds
from .summary import Column, Table, framework_title, outcome, tables

_STYLES = {"pass": "green", "fail": "yellow", "inconclusive": "cyan", "skipped": "dim", "ok": ""}
# Where there is no terminal to fit, lines are not wrapped.
_UNBOUNDED_WIDTH = 1000


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = _UNBOUNDED_WIDTH
    return made


def plain(text: str, style: str = "") -> Text:
    """Users' text, with nothing left in it that a terminal would obey."""
    return Text("".join(char if char.isprintable() or char == "\n" else "\ufffd" for char in text), style)


def grid(*headers: str) -> Grid:
    made = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        made.add_column(plain(header), overflow="fold")
    return made


def styled_outcome(result: Result) -> Text:
    return plain(outcome(result), _STYLES.get(result.verdict or result.status, "bold red"))


def print_results(results: Sequence[Result], out: Console) -> None:
    for table in tables(results):
        out.print()
        _print_table(table, out)
    for result in results:
        if result.findings:
            out.print(plain(f"\n{result.spec} {format_point(result.case)} on {framework_title(result)}", "bold"))
            out.print(plain("\n".join(f"  {finding}" for finding in result.findings)))


def print_messages(results: Sequence[Result], out: Console) -> None:
    """Each message once, however many cases it ended."""
    cases = defaultdict(list)
    for result in results:
        if result.message:
            cases[framework_title(result), result.verdict or result.status, result.message].append(result)
    if cases:
        out.print()
    for (framework, status, message), same in cases.items():
        first = same[0]
        where = f"{first.spec} {format_point(first.case)}".strip()
        others = f" and {len(same) - 1} more" if len(same) > 1 else ""
        out.print(plain(f"{status}: {where}{others} on {framework}: {message}"), soft_wrap=True)


def _print_table(table: Table, out: Console) -> None:
    # What every row shares goes in the caption, to leave room for several frameworks.
    folder = posixpath.commonpath([posixpath.dirname(row.spec) for row in table.rows])
    sizes = {row.sizes for row in table.rows}
    common_sizes = sizes.pop() if len(sizes) == 1 else ""
    caption = [folder, "" if common_sizes in table.caption else common_sizes, table.caption]
    out.print(plain(", ".join(filter(None, caption)), "bold"))

    alone = len(table.columns) == 1
    headers = [header for column in table.columns for header in (column.title, "loss")]
    made = grid(
        "spec", *headers, *(("positive", "best", "negative", "plan's speed-up", "plan's error") if alone else ())
    )
    for row in table.rows:
        name = row.spec.removeprefix(f"{folder}/") + ("" if common_sizes else f" {row.sizes}")
        cells = [cell for result in row.cells for cell in _verdict_cells(result)]
        made.add_row(plain(name), *cells, *(_times(row.cells[0]) if alone else ()))
    out.print(made)
    out.print()
    for column in table.columns:
        out.print(plain(f"{column.title}: {_score_line(column)}"))


def _verdict_cells(result: Result | None) -> tuple[Text | str, str]:
    if result is None:
        return "", ""
    loss = result.metric("loss")
    return styled_outcome(result), "" if loss is None else f"{loss:.3f}"


def _times(result: Result | None) -> list[str]:
    figures = [result.metric(name) for name in ("positive.time", "time", "negative.time")] if result else []
    cells = ["" if seconds is None else format_seconds(seconds) for seconds in figures]
    for name, form in (("plan_speedup", "{:,.1f}×"), ("positive.error", "{:.0e}")):
        value = result.metric(name) if result else None
        cells.append("" if value is None else form.format(value))
    return cells


def _score_line(column: Column) -> str:
    parts = [
        f"{value} {name}" if isinstance(value, int) else f"{name.replace('_', ' ')} {value:.3f}"
        for name, value in column.scores.items()
    ]
    if column.unscored:
        parts.append(f"{column.unscored} of {len(column.results)} without a score")
    return ", ".join(parts)
