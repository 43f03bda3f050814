"""Expression results as pages and Markdown: a heat map of losses, and each interface between its references."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from ..experiments.expression.scoring import NEGATIVE, PASSING_LOSS, POSITIVE
from ..results.model import Result, VariantRecord
from ..units import format_bytes, format_seconds
from .chart import AXIS, frame, marker_of, plotly_text
from .mathml import typeset
from .pages import Pages
from .stored_spec import source_of
from .summary import Column, Table, grouped, tables
from .text import figure_text

_ROW_PIXELS = 34
_VARIANT_FIGURES: dict[str, Callable[[float], str]] = {
    "loss": "{:.3f}".format,
    "time": format_seconds,
    "gflops": figure_text,
    "compile_time": format_seconds,
    "peak_memory": format_bytes,
    "error": "{:.1e}".format,
}
_MARKERS = {
    "positive reference": {**marker_of(2), "symbol": "triangle-right-open", "size": 11},
    "negative reference": {**marker_of(1), "symbol": "triangle-left-open", "size": 11},
    "the interface": {**marker_of(0), "size": 7, "opacity": 0.75},
}


@dataclass(frozen=True)
class Timed:
    """A result with the title of its column, and its metrics by name."""

    title: str
    result: Result
    metrics: dict[str, float]

    @property
    def interface_rows(self) -> Iterator[list[str]]:
        def figure(name: str, form: Callable[[float], str] = format_seconds) -> str:
            return "" if (value := self.metrics.get(name)) is None else form(value)

        references = figure(f"{POSITIVE}.time"), figure(f"{NEGATIVE}.time")
        for name, verdict in self.result.verdicts.items():
            loss = figure(f"{name}.loss", _VARIANT_FIGURES["loss"])
            yield [self.title, name, verdict, loss, figure(f"{name}.time"), *references]

    @property
    def plans(self) -> list[tuple[str, str, str, str]]:
        """Each variant's name, summary, helpers and function."""
        return [(name, _plan_line(each), *_split_source(each.source)) for name, each in self.result.variants.items()]

    @property
    def variant_rows(self) -> Iterator[list[str]]:
        for name, samples in self.result.samples.items():
            loss, time, *others = (
                "" if (value := self.metrics.get(f"{name}.{figure}")) is None else form(value)
                for figure, form in _VARIANT_FIGURES.items()
            )
            yield [name, self.result.verdicts.get(name, ""), loss, time, str(len(samples)), *others]


def index_section(results: Sequence[Result], pages: Pages) -> str:
    return pages.render("expression_section.html.j2", tables=_ranked_tables(results), passing_loss=PASSING_LOSS)


def markdown_section(results: Sequence[Result], pages: Pages) -> str:
    return pages.markdown(
        "expression.md.j2", tables=_ranked_tables(results), passing_loss=PASSING_LOSS, timed=_timed, source_of=source_of
    )


def spec_section(results: Sequence[Result], pages: Pages) -> str:
    helpers = {"timed": _timed, "source_of": source_of, "formula_lines": formula_lines, "figure": _samples_figure}
    return pages.render("expression.html.j2", None, tables=_tables(results), **helpers)


def formula_lines(text: str) -> Sequence[tuple[int, str]]:
    return typeset(source_of(text, "expression"))


def _tables(results: Sequence[Result]) -> list[Table]:
    """Suites in two dtypes share few specs, so one table of both would be half empty."""
    return [table for own in grouped(results, lambda result: result.settings.dtype).values() for table in tables(own)]


def _ranked_tables(results: Sequence[Result]) -> list[Table]:
    """Of current specs first, then the largest first."""
    return sorted(map(_ranked, _tables(results)), key=lambda table: (table.is_outdated, -len(table.rows)))


def _ranked(table: Table) -> Table:
    def rank(column: Column) -> tuple[float, float]:
        return -column.scores.get("passed", -1), column.scores.get("mean_loss", float("inf"))

    order = sorted(range(len(table.columns)), key=lambda index: rank(table.columns[index]))
    rows = [replace(row, cells=[row.cells[index] for index in order]) for row in table.rows]
    return replace(table, columns=[table.columns[index] for index in order], rows=rows)


def _timed(table: Table, cells: Sequence[Result | None]) -> list[Timed]:
    return [
        Timed(column.title, result, {metric.name: metric.value for metric in result.metrics})
        for column, result in zip(table.columns, cells, strict=True)
        if result
    ]


def _split_source(source: str) -> tuple[str, str]:
    """The helpers, and the plan: the last function, or all from the fast plan of one that has a fallback."""
    start = source.find("\n\n\ndef fast_")
    if start < 0:
        start = source.rfind("\n\n\n")
    helpers = source[: max(start, 0)]
    return (helpers, source[start:].lstrip("\n")) if "def " in helpers else ("", source)


def _plan_line(variant: VariantRecord) -> str:
    flops = "" if variant.flops is None else f"{variant.flops:,.0f} FLOPs"
    fallback = "of its fallback" if variant.fell_back else ""
    return ", ".join(filter(None, [flops, *dict.fromkeys(variant.kernels), fallback]))


def _interfaces(cases: Sequence[Timed]) -> Iterator[tuple[str, list[list[float]]]]:
    """Each one's label, and the samples of the two references and its own."""
    for case in cases:
        samples = case.result.samples
        for name, verdict in case.result.verdicts.items():
            if {POSITIVE, NEGATIVE, name} <= samples.keys():
                label = f"{plotly_text(case.title)}<br>{plotly_text(name)}: {verdict}"
                yield label, [samples[POSITIVE], samples[NEGATIVE], samples[name]]


def _samples_figure(cases: Sequence[Timed]) -> dict[str, Any] | None:
    rows = list(_interfaces(cases))
    if not rows:
        return None
    spans = {
        "x": [x for _, (best, poor, _) in rows for x in (median(best), median(poor), None)],
        "y": [y for place in range(len(rows)) for y in (place, place, None)],
        "mode": "lines",
        "line": {"color": "rgba(128,128,128,0.3)", "width": 5},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    points = [
        {
            "name": name,
            "x": [seconds for _, samples in rows for seconds in samples[index]],
            "y": [place for place, (_, samples) in enumerate(rows) for _ in samples[index]],
            "mode": "markers",
            "marker": marker,
            "hovertemplate": "%{x:.3~s}s",
        }
        for index, (name, marker) in enumerate(_MARKERS.items())
    ]
    layout = frame(125 + _ROW_PIXELS * len(rows), "The time of a call, in every sample")
    layout["xaxis"] = {**AXIS, "tickformat": ".3~s", "ticksuffix": "s", "rangemode": "tozero"}
    layout["yaxis"] = {
        **AXIS,
        "showgrid": False,
        "tickvals": list(range(len(rows))),
        "ticktext": [label for label, _ in rows],
        "tickfont": {"size": 11},
        "range": [len(rows) - 0.5, -0.5],
    }
    return {"data": [spans, *points], "layout": layout}
