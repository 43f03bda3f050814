"""The templates that every page is made from."""

from copy import copy
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from ..results.model import Result
from ..units import format_bytes, format_point, format_seconds
from .summary import outcome

PLOTLY = "plotly.min.js"

# An image would be a request to wherever it points. The parser itself refuses `javascript:` links.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


class Pages:
    def __init__(self, url_root: str | None = None) -> None:
        self._url_root = url_root
        self._subject: Result | None = None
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
            point=format_point,
            markdown=lambda text: Markup(_MARKDOWN.render(text)),
            source_url=self._source_url,
            page_of=lambda spec: f"{quote(spec, errors='replace')}/results.html",
        )

    def about(self, result: Result) -> "Pages":
        """The same templates, with a link from each page to this result's spec."""
        pages = copy(self)
        pages._subject = result
        return pages

    def _source_url(self, result: Result | None) -> str | None:
        place = result and result.provenance.place
        return f"{self._url_root.rstrip('/')}/{quote(place, errors='replace')}" if self._url_root and place else None

    def render(self, template: str, spec: str | None = None, **context: object) -> str:
        """A whole page extends `base.html.j2`. One that stands under `<id>/` names its `spec`."""
        top = "" if spec is None else "../" * (spec.count("/") + 1)
        frame = {"spec": spec, "top": top, "plotly": top + PLOTLY, "source": self._source_url(self._subject)}
        return self._templates.get_template(template).render(frame | context)
