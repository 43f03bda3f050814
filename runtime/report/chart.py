"""The look that Plotly figures share."""

from html import escape
from typing import Any

# Okabe and Ito's colours. Symbols tell the frameworks apart too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross", "star")

AXIS = {"gridcolor": "rgba(128,128,128,0.2)", "zeroline": False, "automargin": True}
TRANSPARENT = {"paper_bgcolor": "rgba(0,0,0,0)", "plot_bgcolor": "rgba(0,0,0,0)"}


def marker_of(index: int) -> dict[str, str]:
    return {"color": _COLOURS[index % len(_COLOURS)], "symbol": _SYMBOLS[index % len(_SYMBOLS)]}


def plotly_text(text: str) -> str:
    """Plotly reads a subset of HTML in its labels."""
    return escape(text, quote=False)


def frame(height: int, title: str) -> dict[str, Any]:
    """A layout with no axes yet, and its legend at the foot."""
    return {
        **TRANSPARENT,
        "height": height,
        "title": {"text": plotly_text(title), "font": {"size": 14}, "x": 0},
        "margin": {"l": 10, "r": 15, "t": 35, "b": 10},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "xref": "container", "y": 0, "yref": "container", "yanchor": "bottom"},
    }
