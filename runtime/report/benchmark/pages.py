"""Function benchmarks as pages and Markdown."""

from collections.abc import Sequence
from functools import cache, lru_cache

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ...results.model import Result
from ..pages import Pages
from ..summary import grouped
from .export import results_json
from .plots import figures
from .sheets import Sheet, format_speedup, sheets

_CODE_STYLES = {"light": "default", "dark": "github-dark"}


def index_section(results: Sequence[Result], pages: Pages) -> str:
    return pages.render("benchmark_section.html.j2", benchmarks=_benchmarks(results), format_speedup=format_speedup)


def markdown_section(results: Sequence[Result], pages: Pages) -> str:
    return pages.markdown("benchmark.md.j2", benchmarks=_benchmarks(results), format_speedup=format_speedup)


def spec_section(results: Sequence[Result], pages: Pages) -> str:
    return pages.render(
        "benchmark.html.j2",
        sheets=sheets(results),
        figures=figures,
        format_speedup=format_speedup,
        highlighted=_highlighted,
        code_styles=_code_styles(),
    )


def newest_as_json(results: Sequence[Result]) -> str:
    return results_json(sheets(results)[0])


def _benchmarks(results: Sequence[Result]) -> list[tuple[str, list[Sheet]]]:
    by_spec = {spec: sheets(own) for spec, own in grouped(results, lambda result: result.spec).items()}
    return sorted(by_spec.items(), key=lambda item: (item[1][0].about.group or "", item[0]))


@cache
def _code_styles() -> dict[str, Markup]:
    return {
        scheme: Markup("\n".join(HtmlFormatter(style=style).get_token_style_defs(".highlight")))  # type: ignore[no-untyped-call]
        for scheme, style in _CODE_STYLES.items()
    }


@lru_cache(maxsize=256)
def _highlighted(source: str) -> Markup:
    lexer = PythonLexer()
    lexer.add_filter("codetagify", codetags=["NOTE", "SPEEDTIP"])
    return Markup(highlight(source, lexer, HtmlFormatter()))
