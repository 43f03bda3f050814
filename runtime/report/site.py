"""The pages of a results folder, from its stored results alone."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from ..errors import BadCall
from ..results.model import Result
from ..results.store import newest, write_atomically
from .pages import PLOTLY, Pages
from .summary import grouped
from .views import by_view


def render_site(results: Sequence[Result], output: Path, url_root: str | None = None) -> Path:
    """Writes the pages for results that come oldest first, and returns the path of the index."""
    pages = Pages(url_root)
    sections = []
    for view, own in by_view(newest(results)):
        sections.append(Markup(view.index_section(own, pages)))
        for spec, of_spec in grouped(own, lambda result: result.spec).items():
            for name, text in view.spec_files(of_spec, pages.about(of_spec[-1])).items():
                if {"", ".", ".."} & set(spec.split("/")) or "\0" in spec:
                    raise BadCall(f"a stored result has the spec id {spec!r:.60}, which is no path inside {output}")
                (output / spec).mkdir(parents=True, exist_ok=True)
                write_atomically(output / spec / name, text)
    write_atomically(output / PLOTLY, (files("plotly") / "package_data" / PLOTLY).read_text("utf-8"))
    write_atomically(output / "index.html", pages.render("index.html.j2", sections=sections))
    return output / "index.html"
