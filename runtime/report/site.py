"""The page of a results folder, from its stored results alone."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..results.model import Result
from ..results.store import newest, write_atomically
from ..units import format_bytes, format_seconds
from .chart import loss_chart
from .summary import outcome, tables

_PLOTLY = "plotly.min.js"


def render_site(results: Sequence[Result], output: Path) -> Path:
    """Writes the page for results that come oldest first, and returns its path."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(seconds=format_seconds, bytes=format_bytes, outcome=outcome, chart=loss_chart)
    page = templates.get_template("index.html.j2").render(tables=tables(newest(results)), plotly=_PLOTLY)
    write_atomically(output / _PLOTLY, (files("plotly") / "package_data" / _PLOTLY).read_text("utf-8"))
    write_atomically(output / "index.html", page)
    return output / "index.html"
