"""The shipped kernels and pipelines in the terminal, a line for each case; and the coverage table."""

from collections.abc import Sequence

from rich.console import Console

from ..experiments.graph.overview import coverage, scaling
from ..experiments.graph.scenarios.base import resolution_name
from ..experiments.graph.scores import RATE
from ..results.model import Result
from .summary import Row, Table
from .terminal import grid, plain, styled_outcome
from .text import figure_text

_COLUMNS = {RATE: "MP/s", "graph_ms": "ms", "p5_ms": "p5", "p95_ms": "p95", "p99_ms": "p99", "cv_percent": "CV%"}


def scaling_of(result: Result, suite: Sequence[Result]) -> float | None:
    """It is shown with the largest resolution."""
    found = scaling(each for each in suite if each.spec == result.spec)
    return next((each.scaling_efficiency for each in found if each.largest == resolution_name(result.case)), None)


def print_rates(table: Table, rows: Sequence[Row], out: Console) -> None:
    made = grid("", "", *_COLUMNS.values(), "scaling", "fusion")
    for row in rows:
        cells = [(column, result) for column, result in zip(table.columns, row.cells, strict=True) if result]
        for index, (column, result) in enumerate(cells):
            names = "" if index else f"{row.about.name} {resolution_name(result.case)}", column.title
            if result.status != "ok":
                made.add_row(*map(plain, names), styled_outcome(result))
                continue
            is_fusable = any(len(record.kernels) > 1 for record in result.variants.values())
            fusion = result.metric("fusion_speedup") if is_fusable else None
            values = *map(result.metric, _COLUMNS), scaling_of(result, column.results), fusion
            made.add_row(*map(plain, (*names, *map(figure_text, values))))
    out.print(made)


def coverage_rows(table: Table) -> list[tuple[str, ...]]:
    """The engine, the feature set, and the counts of cases that ran, were skipped, were wrong and failed."""
    return [
        (column.title, each.feature_set or "in no score", *(str(len(cases)) for cases in outcomes))
        for column in table.columns
        for each in coverage(column.results)
        for outcomes in [(each.ran, each.skipped, each.wrong, each.failed)]
    ]


def print_coverage(table: Table, out: Console) -> None:
    made = grid("coverage", "", "ran", "skipped", "wrong", "failed")
    for row in coverage_rows(table):
        made.add_row(*map(plain, row))
    out.print()
    out.print(made)
