"""Graph results as pages and Markdown: the scores, the graph drawn, and a table for each scenario."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..experiments.graph.scenarios.base import resolution_name, resolution_of
from ..experiments.graph.scores import RATE
from ..results.model import Metric, Point, Result
from .chart import AXIS, frame, marker_of, plotly_text
from .drawing import BOX_HEIGHT, draw
from .graph import figures, score_lines
from .pages import Pages
from .stored_spec import source_of
from .summary import Row, Table, grouped, tables
from .vision import coverage_rows

HOW_TO_READ = {
    "throughput": "Higher MP/s is better. A fusion_speedup above 1 means that the graph beats its nodes "
    "run in turn, and a scaling_efficiency of 1 that MP/s is the same at the largest resolution as at the smallest.",
    "graph_dividend": "Ratios above 1 are what the graph gains: graph_speedup over immediate calls, "
    "adjusted_graph_speedup over a verified graph for each node, and virtual_dividend over real images.",
    "verify_chain": "Lower is better. verify_per_node_ms is what one more node costs to verify; nN is a chain of N.",
    "parallel_branches": "Four independent copies in one graph. An adjusted_parallelism_speedup of 1 means that they "
    "ran in turn, and 4 that they ran at once.",
    "async_streaming": "An async_overhead_ratio of 1 means that scheduling a graph costs nothing extra. A "
    "concurrency_speedup above 1 means that two graphs overlap.",
    "determinism_under_load": "A load_slowdown near 1 and a low cv_percent mean that other graphs do not disturb it.",
    "pipelined_streaming": "A pipelining_speedup above 1 means that queued frames overlap.",
    "map_unmap": "Lower is better: the cost of mapping an image and unmapping it, net of the call from Python.",
    "context_lifecycle": "Lower is better: the cost of making and releasing a context or a graph. Nothing should leak.",
    "user_kernel_overhead": "Lower is better: what the runtime adds for each node that calls a user's kernel.",
    "nn_graph": "More inferences a second is better: a convolution, ReLU and pooling in one graph.",
}


@dataclass(frozen=True)
class Headline:
    """The one metric of a case that the front page shows."""

    name: str
    unit: str
    # One for each column.
    values: list[float | None]
    # The columns with the best value, where there is more than one value to choose from.
    best: list[int]


def index_section(results: Sequence[Result], pages: Pages) -> str:
    return pages.render("graph_section.html.j2", None, tables=_tables(results), **_HELPERS)


def markdown_section(results: Sequence[Result], pages: Pages) -> str:
    return pages.markdown("graph.md.j2", tables=_tables(results), **_HELPERS)


def spec_section(results: Sequence[Result], pages: Pages) -> str:
    return pages.render("graph.html.j2", None, tables=_tables(results), **_HELPERS)


def _tables(results: Sequence[Result]) -> list[Table]:
    """A score spans resolutions, so they are rows and not tables."""

    def order(row: Row) -> tuple[str, str, bool, str, int]:
        scenario = _scenario(row)
        return row.about.group or "", row.spec, scenario != "throughput", scenario, _pixels(_point(row))

    return [replace(table, rows=sorted(table.rows, key=order)) for table in tables(results, split_sweeps=False)]


def _point(row: Row) -> Point:
    return next(result.case for result in row.cells if result)


def _scenario(row: Row) -> str:
    return str(_point(row).get("scenario", ""))


def _pixels(point: Point) -> int:
    resolution = resolution_of(point)
    return resolution.width * resolution.height if resolution else 0


def _headline(row: Row) -> Headline:
    def rank(metric: Metric) -> tuple[bool, ...]:
        return metric.name != RATE, not metric.name.endswith(("_speedup", "per_node_ms")), metric.unit != "×"

    own = [metric for result in row.cells if result for metric in result.metrics if "." not in metric.name]
    if not own:
        return Headline("", "", [None] * len(row.cells), [])
    metric = min(own, key=rank)
    values = [result.metric(metric.name) if result else None for result in row.cells]
    known = [value for value in values if value is not None]
    top = max(known) if metric.higher_is_better else min(known)
    best = [index for index, value in enumerate(values) if value == top] if len(known) > 1 else []
    return Headline(metric.name, metric.unit, values, best)


def _notes_on(table: Table, rows: Sequence[Row]) -> list[str]:
    """Why figures are missing, or are not what they seem. Failures have a list of their own."""
    notes = (
        f"{column.title}: {note}"
        for row in rows
        for column, result in zip(table.columns, row.cells, strict=True)
        if result and result.status in ("ok", "skipped")
        for note in (result.message, *result.findings)
        if note
    )
    return list(dict.fromkeys(notes))


def _rate_figure(table: Table) -> dict[str, Any] | None:
    rows = [row for row in table.rows if _scenario(row) == "throughput"]
    traces = []
    for index, column in enumerate(table.columns):
        rates = [result.metric(RATE) if (result := row.cells[index]) else None for row in rows]
        if any(rates):
            hatching = {"shape": ("", "/", ".", "x", "\\", "-", "+")[index % 7], "fillmode": "overlay"}
            traces.append(
                {
                    "type": "bar",
                    "name": plotly_text(column.title),
                    "x": [resolution_name(_point(row)) for row in rows],
                    "y": rates,
                    "texttemplate": "%{y:,.3r}",
                    "textposition": "outside",
                    "cliponaxis": False,
                    "marker": {"color": marker_of(index)["color"], "pattern": hatching},
                }
            )
    layout = frame(340, "MP/s by resolution") | {"bargap": 0.7 if len(rows) == 1 else 0.3}
    layout |= {"xaxis": {**AXIS, "type": "category", "showgrid": False}, "yaxis": AXIS}
    return {"data": traces, "layout": layout} if traces else None


_HELPERS = {
    "box_height": BOX_HEIGHT,
    "by_scenario": lambda table: grouped(table.rows, _scenario),
    "coverage_rows": coverage_rows,
    "draw": draw,
    "figures": figures,
    "headline": _headline,
    "how_to_read": HOW_TO_READ,
    "notes_on": _notes_on,
    "rate_figure": _rate_figure,
    "resolution": lambda row: resolution_name(_point(row)),
    "scenario_of": _scenario,
    "score_lines": score_lines,
    "source_of": source_of,
}
