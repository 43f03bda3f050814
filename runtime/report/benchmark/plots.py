"""A category's speed-up, throughput and time, as Plotly figures."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ..chart import AXIS, frame, marker_of, plotly_text
from .sheets import Category, Cell, Figure, Row, Sheet, exactly

Measure = Callable[[Cell], Figure | None]

_BAND_OPACITY = 0.18
# Values that span more than this factor get a logarithmic axis.
_LINEAR_SPAN = 20
_LABEL_END = 9
_SPAN_OF_MINOR_TICKS = 1000
# Beyond it, such as a number to factorise, x is a label: no float could hold its throughput.
_LARGEST_X = 1e200
# In pixels: the curves, a line of holes, a line of the legend, and the titles and axis around them.
_CURVES_HEIGHT, _HOLES_HEIGHT, _LEGEND_HEIGHT, _FRAME_HEIGHT = 230, 42, 22, 110


def figures(sheet: Sheet, category: Category) -> Iterator[dict[str, Any]]:
    xlabel = sheet.about.xlabel or "x"
    numbers = [row.x for row in category.rows if not isinstance(row.x, str) and abs(row.x) < _LARGEST_X]
    rows, scale = category.rows, "category"
    if len(numbers) == len(rows):
        rows = sorted(rows, key=lambda row: row.x)
        scale = _scale(numbers)
    measures: list[tuple[str, Measure, str]] = [
        (f"Speed-up over {sheet.about.baseline}", lambda cell: cell.speedup, ".3~g"),
        ("Throughput, a second", _throughput, ".3~s"),
        ("Seconds a call", lambda cell: cell.time, ".3~s"),
    ]
    xs = [plotly_text(row.label) if scale == "category" else row.x for row in rows]
    for title, measure, ticks in measures:
        values = [figure.value for row in rows for cell in row.cells.values() if (figure := measure(cell))]
        if not values:
            continue
        traces = [
            trace
            for index, name in enumerate(sheet.names)
            if name not in sheet.skipped
            for trace in _traces(name, index, xs, [row.cells.get(name) for row in rows], measure)
        ]
        holes = list(_holes(xs, rows, sheet.names))
        xaxis = {"type": scale, "title": {"text": plotly_text(xlabel)}, "categoryorder": "array", "categoryarray": xs}
        xaxis["anchor"] = "y2" if holes else "y"
        plot_height = _CURVES_HEIGHT + _HOLES_HEIGHT * len(holes)
        if scale == "category":
            xaxis |= {"tickvals": xs, "ticktext": [plotly_text(_shortened(row.label)) for row in rows]}
        strip = 1 - _CURVES_HEIGHT / plot_height
        layout = {
            **frame(_FRAME_HEIGHT + plot_height + _LEGEND_HEIGHT * (len(sheet.names) - len(sheet.skipped)), title),
            "xaxis": {**AXIS, **xaxis, **({"dtick": 1, "exponentformat": "power"} if scale == "log" else {})},
            "yaxis": {**AXIS, "tickformat": ticks, **_y_scale(values), "rangemode": "tozero", "domain": [strip, 1]},
            # A strip under the curves, with a line for each implementation that failed somewhere.
            "yaxis2": {"visible": False, "range": [-0.5, len(holes) - 0.5], "domain": [0, strip or 0.01]},
        }
        yield {"data": [*traces, *holes], "layout": layout}


def _shortened(label: str) -> str:
    """A long one would leave the curves no room."""
    return label if len(label) <= 2 * _LABEL_END + 1 else f"{label[:_LABEL_END]}…{label[-_LABEL_END:]}"


def _scale(values: Sequence[float]) -> str:
    return "log" if 0 < _LINEAR_SPAN * min(values) < max(values) else "linear"


def _y_scale(values: Sequence[float]) -> dict[str, object]:
    """Left to itself, Plotly labels every digit of a short logarithmic axis, and the labels collide."""
    if _scale(values) == "linear":
        return {"type": "linear"}
    return {"type": "log", "dtick": "D2" if max(values) < _SPAN_OF_MINOR_TICKS * min(values) else 1}


def _throughput(cell: Cell) -> Figure | None:
    x = cell.result.case["x"]
    return exactly(x) / cell.time if cell.time and isinstance(x, int | float) and 0 < x < _LARGEST_X else None


def _traces(
    name: str, index: int, xs: Sequence[object], cells: Sequence[Cell | None], measure: Measure
) -> Iterator[dict[str, Any]]:
    marker = marker_of(index)
    values = [measure(cell) if cell else None for cell in cells]
    shared = {"type": "scatter", "legendgroup": plotly_text(name)}
    # A band stops at a hole, as its line does.
    for _, run in groupby(zip(xs, values, strict=True), lambda pair: pair[1] is None):
        if banded := [(x, figure) for x, figure in run if figure]:
            outline = [*((x, own.low) for x, own in banded), *((x, own.high) for x, own in reversed(banded))]
            yield {
                **shared,
                "x": [x for x, _ in outline],
                "y": [y for _, y in outline],
                "mode": "lines",
                "fill": "toself",
                "fillcolor": marker["color"],
                "opacity": _BAND_OPACITY,
                "line": {"width": 1 if len(banded) > 1 else 8, "color": marker["color"]},
                "hoverinfo": "skip",
                "showlegend": False,
            }
    unchecked = any(cell and cell.time and cell.doubt for cell in cells)
    yield {
        **shared,
        "name": plotly_text(name) + " (unchecked)" * unchecked,
        "x": list(xs),
        "y": [figure.value if figure else None for figure in values],
        "mode": "lines+markers",
        "marker": {**marker, "size": 7},
    }


def _holes(xs: Sequence[object], rows: Sequence[Row], names: Sequence[str]) -> Iterator[dict[str, Any]]:
    line = 0
    for index, name in enumerate(names):
        statuses = [(x, row.cells[name].result.status) for x, row in zip(xs, rows, strict=True) if name in row.cells]
        if failed := [(x, status) for x, status in statuses if status not in ("ok", "skipped")]:
            marker = marker_of(index)
            yield {
                "type": "scatter",
                "yaxis": "y2",
                "name": plotly_text(name),
                "legendgroup": plotly_text(name),
                "showlegend": False,
                "x": [x for x, _ in failed],
                "y": [line] * len(failed),
                "text": [status for _, status in failed],
                "mode": "markers+text",
                "textposition": [f"{('top', 'bottom')[turn % 2]} center" for turn in range(len(failed))],
                "textfont": {"size": 10},
                "cliponaxis": False,
                "marker": {**marker, "symbol": f"{marker['symbol']}-open", "size": 9, "line": {"width": 1.5}},
                "hovertemplate": "%{text} at %{x}",
            }
            line += 1
