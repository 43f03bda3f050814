"""The view of graph results: each case's metrics, with the engines side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console

from ..experiments.graph.scenarios.base import resolution_name
from ..experiments.graph.scores import INGREDIENTS, KERNEL_SETS, suite_scores
from ..results.model import Metric, Result
from .summary import Column, Row, Table, grouped, tables
from .terminal import grid, plain, styled_outcome
from .text import figure_text
from .vision import print_coverage, print_rates, scaling_of


@dataclass(frozen=True)
class Figure:
    name: str
    unit: str
    # One for each column, empty where that engine has none.
    cells: list[str]


@dataclass(frozen=True)
class ScoreLine:
    name: str
    value: float
    covers: list[str]
    # Scored cases of its table that it does not cover, so that it cannot be compared as it stands.
    lacks: list[str]

    @property
    def is_rate(self) -> bool:
        return self.name not in INGREDIENTS

    @property
    def title(self) -> str:
        score, _, category = self.name.partition(".")
        return ", ".join(filter(None, [score.replace("_", " ").title(), category]))

    @property
    def is_category(self) -> bool:
        return "." in self.name


def case_title(row: Row) -> str:
    point = next(result.case for result in row.cells if result)
    return " ".join(filter(None, [str(point.get("scenario", "")), resolution_name(point)]))


def figures(row: Row, table: Table) -> list[Figure]:
    """The scenario's own metrics, in the order of the engine that has most."""
    columns = [
        {each.name: each for each in result.metrics if "." not in each.name} if result else {} for result in row.cells
    ]
    units = {name: metric.unit for column in sorted(columns, key=len, reverse=True) for name, metric in column.items()}
    own = [Figure(name, unit, [_number(column.get(name)) for column in columns]) for name, unit in units.items()]
    scalings = [
        scaling_of(each, column.by_spec[each.spec]) if each else None
        for each, column in zip(row.cells, table.columns, strict=True)
    ]
    return [*own, Figure("scaling_efficiency", "×", list(map(figure_text, scalings)))] if any(scalings) else own


def score_lines(table: Table, column: Column) -> list[ScoreLine]:
    lines = []
    for name, value in column.scores.items():
        covers = column.covers[name]
        peers = [each for each in table.columns if name in each.scores]
        anywhere = {term for each in peers for term in each.covers[name]}
        lines.append(ScoreLine(name, value, covers, sorted(anywhere.difference(covers))))
    return lines


def _number(metric: Metric | None) -> str:
    if metric is None:
        return ""
    return figure_text(metric.value)


def print_results(results: Sequence[Result], out: Console) -> None:
    for table in tables(results, split_sweeps=False):
        out.print(plain(f"\n{table.caption}", "bold"))
        scored = [row for row in table.rows if row.about.feature_set in KERNEL_SETS]
        if others := [row for row in table.rows if row.about.feature_set not in KERNEL_SETS]:
            _print_figures(table, others, out)
        if scored:
            print_rates(table, scored, out)
            print_coverage(table, out)
        for column in table.columns:
            _print_column_notes(table, column, out)


def _print_figures(table: Table, rows: Sequence[Row], out: Console) -> None:
    made = grid("", "", *(column.title for column in table.columns))
    for row in rows:
        outcomes = [styled_outcome(result) if result and result.status != "ok" else "" for result in row.cells]
        made.add_row(plain(f"{row.about.name}: {case_title(row)}", "bold"), "", *outcomes)
        for figure in figures(row, table):
            made.add_row(*map(plain, (f"  {figure.name}", figure.unit, *figure.cells)))
    out.print(made)


def _print_column_notes(table: Table, column: Column, out: Console) -> None:
    notes = []
    for line in score_lines(table, column):
        value, terms = (f"{figure_text(line.value)} MP/s", "cases") if line.is_rate else (f"{line.value:.3f}", "ratios")
        notes.append(
            f"{'  ' * line.is_category}{line.name} {value} ({terms} in its geometric mean: {len(line.covers)})"
        )
        notes += [f"  without {term}" for term in line.lacks if not line.is_category]
    if scored := [result for result in column.results if suite_scores([result])]:
        notes.append(f"scored: {_cases(scored)}")
    if failed := [result for result in column.results if result.status not in ("ok", "skipped")]:
        notes.append(f"failed, and in no score: {_cases(failed)}")
    for finding in dict.fromkeys(finding for result in column.results for finding in result.findings):
        notes.append(f"{finding} ({_cases([result for result in column.results if finding in result.findings])})")
    if notes:
        out.print(plain(f"\n{column.title}", "bold"))
        out.print(plain("\n".join(f"  {note}" for note in notes)), soft_wrap=True)


def _cases(results: Sequence[Result]) -> str:
    return "; ".join(
        f"{name} {', '.join(dict.fromkeys(resolution_name(result.case) for result in own))}".strip()
        for name, own in grouped(results, lambda result: result.about.name).items()
    )
