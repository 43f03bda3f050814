"""Expression results in the terminal: verdicts and losses."""

import posixpath
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from ..results.model import Result
from ..units import format_point, format_seconds
from .summary import Column, Table, framework_title, tables
from .terminal import grid, plain, styled_outcome


def print_results(results: Sequence[Result], out: Console) -> None:
    for table in tables(results):
        out.print()
        _print_table(table, out)
    for result in results:
        if result.findings:
            out.print(plain(f"\n{result.spec} {format_point(result.case)} on {framework_title(result)}", "bold"))
            out.print(plain("\n".join(f"  {finding}" for finding in result.findings)))


def _print_table(table: Table, out: Console) -> None:
    # What every row shares goes in the caption, to leave room for several frameworks.
    folder = posixpath.commonpath([posixpath.dirname(row.spec) for row in table.rows])
    sizes = {row.sizes for row in table.rows}
    common_sizes = sizes.pop() if len(sizes) == 1 else ""
    caption = dict.fromkeys([folder, *common_sizes.split(", "), *table.caption.split(", ")])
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
