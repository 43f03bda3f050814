"""The templates that every page and the Markdown report are made from."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from html import escape
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markdown_it import MarkdownIt
from markupsafe import Markup

from ..results.model import Machine, Result
from ..units import format_bytes, format_point, format_seconds
from .concerns import flags
from .folder import PLOTLY, SPEC_PAGE, spec_folder
from .summary import full_title, outcome
from .text import figure_text, gist, markdown_code, markdown_paragraph, markdown_text

# An image would be a request to wherever it points. The parser itself refuses `javascript:` links.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


class Pages:
    def __init__(self, url_root: str | None = None) -> None:
        self._url_root = url_root

    def render(self, template: str, spec: str | None = None, **context: object) -> str:
        """A whole page extends `base.html.j2`. One that stands under `<id>/` names its `spec`."""
        top = "" if spec is None else "../" * (spec_folder(spec).count("/") + 1)
        frame = {"spec": spec, "top": top, "plotly": top + PLOTLY, "source_url": self._source_url}
        return _template(template, as_html=True).render(frame | context)

    def markdown(self, template: str, **context: object) -> str:
        return _template(template, as_html=False).render(context)

    def _source_url(self, result: Result) -> str | None:
        place = result.provenance.place
        return f"{self._url_root.rstrip('/')}/{quote(place, errors='replace')}" if self._url_root and place else None


@cache
def _template(name: str, as_html: bool) -> Template:
    template = _templates(as_html).get_template(name)
    # Each render copies these, which takes ten times as long from Jinja's chain of mappings.
    template.globals = dict(template.globals)
    return template


@cache
def _templates(as_html: bool) -> Environment:
    """Both escape whatever a template prints, unless it is Markup."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=as_html,
        finalize=None if as_html else _in_markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"style_sheet": _asset("style.css"), "page_script": _asset("page.js")}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "check_circular": False}
    templates.filters.update(
        seconds=_or_blank(format_seconds),
        bytes=_or_blank(format_bytes),
        number=figure_text,
        loss=_or_blank("{:.3f}".format),
        outcome=outcome,
        flags=flags,
        point=format_point,
        machine=_machine_line,
        full_title=full_title,
        markdown=_description,
        code=lambda text: Markup(markdown_code(text)),
        paragraph=lambda text: Markup(markdown_paragraph(text)),
        gist=gist,
        page_of=_page_of,
        row_cells=_row_cells,
        markdown_cells=lambda cells: Markup(" | ".join(map(markdown_text, cells))),
        pairs=lambda mapping, joint: ", ".join(map(joint.join, mapping.items())),
    )
    return templates


def _asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath("templates", name).read_text("utf-8"))


def _in_markdown(value: object) -> str:
    return value if isinstance(value, Markup) else markdown_text(str(value))


def _or_blank(form: Callable[[float], str]) -> Callable[[float | None], str]:
    return lambda value: "" if value is None else form(value)


@cache
def _page_of(spec: str) -> str:
    return f"{quote(spec_folder(spec))}/{SPEC_PAGE}"


@lru_cache(maxsize=256)
def _description(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def _row_cells(cells: Sequence[str]) -> Markup:
    """Several times as quick as a loop in a template, and most of a large report is cells."""
    text = "".join(cells)
    return Markup(f"<td>{'</td><td>'.join(cells if escape(text) == text else map(escape, cells))}</td>")


def _machine_line(machine: Machine | None) -> str:
    if machine is None:
        return "An unrecorded machine"
    cores = f"{machine.cores} usable core{'s' * (machine.cores != 1)}" if machine.cores else ""
    memory = format_bytes(machine.memory) if machine.memory else ""
    return ", ".join(filter(None, [machine.processor, cores, memory, machine.system]))
