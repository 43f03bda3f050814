"""The look that Plotly figures share, and the chart of a table's losses."""

from html import escape
from typing import Any

from ..experiments.expression.scoring import PASSING_LOSS
from .summary import Table, outcome

# Okabe and Ito's colours. Symbols tell the frameworks apart too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross", "star")
_ROW_PIXELS = 26

AXIS = {"gridcolor": "rgba(128,128,128,0.2)", "zeroline": False, "automargin": True}
TRANSPARENT = {"paper_bgcolor": "rgba(0,0,0,0)", "plot_bgcolor": "rgba(0,0,0,0)"}


def marker_of(index: int) -> dict[str, str]:
    return {"color": _COLOURS[index % len(_COLOURS)], "symbol": _SYMBOLS[index % len(_SYMBOLS)]}


def loss_chart(table: Table) -> dict[str, Any] | None:
    traces = []
    for index, column in enumerate(table.columns):
        # Frameworks with the same loss would hide each other.
        offset = 0.6 * ((index + 0.5) / len(table.columns) - 0.5)
        points = [
            (loss, place + offset, plotly_text(f"{row.about.name}: {outcome(result)}"))
            for place, row in enumerate(table.rows)
            if (result := row.cells[index]) and (loss := result.metric("loss")) is not None
        ]
        if points:
            losses, places, labels = zip(*points, strict=True)
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": plotly_text(column.title),
                    "x": losses,
                    "y": places,
                    "text": labels,
                    "hovertemplate": "%{text}<br>loss %{x:.3f}",
                    "marker": {**marker_of(index), "size": 9},
                }
            )
    return {"data": traces, "layout": _layout(table)} if traces else None


def plotly_text(text: str) -> str:
    """Plotly reads a subset of HTML in its labels."""
    return escape(text, quote=False)


def _layout(table: Table) -> dict[str, Any]:
    line = {"type": "line", "x0": PASSING_LOSS, "x1": PASSING_LOSS, "y0": 0, "y1": 1, "yref": "paper"}
    return {
        "height": 130 + _ROW_PIXELS * len(table.rows),
        "margin": {"l": 10, "r": 10, "t": 30, "b": 50},
        **TRANSPARENT,
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "shapes": [{**line, "line": {"color": "gray", "dash": "dash", "width": 1}}],
        "xaxis": {**AXIS, "title": {"text": "loss"}},
        "yaxis": {
            **AXIS,
            "tickvals": list(range(len(table.rows))),
            "ticktext": [plotly_text(row.about.name) for row in table.rows],
            "range": [len(table.rows) - 0.5, -0.5],
        },
    }
