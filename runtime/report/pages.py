"""The templates that every page is made from."""

from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from ..units import format_bytes, format_seconds
from .summary import outcome

PLOTLY = "plotly.min.js"

# An image would be a request to wherever it points. The parser itself refuses `javascript:` links.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


class Pages:
    def __init__(self) -> None:
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters.update(
            seconds=format_seconds,
            bytes=format_bytes,
            outcome=outcome,
            markdown=lambda text: Markup(_MARKDOWN.render(text)),
            page_of=lambda spec: f"{quote(spec, errors='replace')}/results.html",
        )

    def render(self, template: str, spec: str | None = None, **context: object) -> str:
        """A whole page extends `base.html.j2`. One that stands under `<id>/` names its `spec`."""
        top = "" if spec is None else "../" * (spec.count("/") + 1)
        return self._templates.get_template(template).render(spec=spec, top=top, plotly=top + PLOTLY, **context)
