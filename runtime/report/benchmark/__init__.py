"""The view of function benchmarks: times and speed-ups over a baseline."""

from collections.abc import Sequence

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from rich.console import Console
from rich.text import Text

from ...results.model import Result
from ...units import format_seconds
from ..pages import Pages
from ..summary import grouped
from ..terminal import grid, plain, styled_outcome
from .export import results_json
from .plots import figures
from .sheets import Cell, format_speedup, sheets

_CODE_STYLES = {"light": "default", "dark": "github-dark"}


def print_results(results: Sequence[Result], out: Console) -> None:
    for own in grouped(results, lambda result: result.spec).values():
        for sheet in sheets(own):
            names = [name for name in sheet.names if name not in sheet.skipped]
            if not names:
                continue
            out.print(plain(f"\n{own[0].spec}, {sheet.caption}, speed-ups over {sheet.about.baseline}", "bold"))
            made = grid("category", sheet.about.xlabel or "x", *names)
            for category in sheet.categories:
                for row in category.rows:
                    made.add_row(plain(category.title), plain(row.label), *(_text(row.cells.get(n)) for n in names))
            out.print(made)


def _text(cell: Cell | None) -> Text:
    if cell is None:
        return Text()
    if cell.time is None:
        return styled_outcome(cell.result)
    speedup = format_speedup(cell.speedup.value) if cell.speedup and not cell.is_baseline else ""
    return plain("  ".join(filter(None, [format_seconds(cell.time.value), speedup, cell.doubt])))


def index_section(results: Sequence[Result], pages: Pages) -> str:
    by_spec = {spec: sheets(own) for spec, own in grouped(results, lambda result: result.spec).items()}
    order = sorted(by_spec.items(), key=lambda item: (item[1][0].about.group or "", item[0]))
    return pages.render("benchmark_section.html.j2", benchmarks=order, format_speedup=format_speedup)


def spec_files(results: Sequence[Result], pages: Pages) -> dict[str, str]:
    own = sheets(results)
    page = pages.render(
        "benchmark.html.j2",
        spec=results[0].spec,
        sheets=own,
        figures=figures,
        format_speedup=format_speedup,
        highlighted=_highlighted,
        code_styles={
            scheme: Markup("\n".join(HtmlFormatter(style=style).get_token_style_defs(".highlight")))  # type: ignore[no-untyped-call]
            for scheme, style in _CODE_STYLES.items()
        },
    )
    return {"results.html": page, "results.json": results_json(own[0])}


def _highlighted(source: str) -> Markup:
    lexer = PythonLexer()
    lexer.add_filter("codetagify", codetags=["NOTE", "SPEEDTIP"])
    return Markup(highlight(source, lexer, HtmlFormatter()))
