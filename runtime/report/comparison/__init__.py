"""The view of a comparison, in the terminal, Markdown and HTML."""

from collections.abc import Iterator, Sequence

from rich.console import Console

from ...results.compare import Comparison
from ..pages import Pages
from ..terminal import grid, plain
from ..text import markdown_text
from .layout import LEGEND, Block, sections

_STYLES = {"regression": "bold red", "slower": "yellow", "faster": "green", "cannot tell": "cyan"}


def print_comparison(comparison: Comparison, out: Console, metrics: bool) -> None:
    """What matters most comes last, where a terminal leaves it in view."""
    for section in sections(comparison):
        for block in sorted(section.blocks, key=lambda block: not block.rows):
            if metrics or not block.is_detail:
                _print_block(block, out)
        out.print(plain(f"\n{section.title}", "bold"), soft_wrap=True)
        out.print(plain(section.summary), soft_wrap=True)


def _print_block(block: Block, out: Console) -> None:
    out.print(plain(f"\n{block.title}", "bold"), soft_wrap=True)
    if block.rows:
        table = grid(*block.headers)
        for *cells, last in block.rows:
            table.add_row(*map(plain, cells), plain(last, _STYLES.get(last, "")))
        out.print(table)
    for sentence in block.sentences:
        out.print(plain(f"  {sentence}"), soft_wrap=True)


def comparison_html(comparison: Comparison) -> str:
    return Pages().render("comparison.html.j2", sections=sections(comparison), legend=LEGEND)


def comparison_markdown(comparison: Comparison) -> str:
    paragraphs = []
    for section in sections(comparison):
        paragraphs += [f"## {markdown_text(section.title)}", markdown_text(section.summary)]
        for block in section.blocks:
            own = [f"### {markdown_text(block.title)}", *_markdown_parts(block)]
            paragraphs += ["<details><summary>Metrics</summary>", *own, "</details>"] if block.is_detail else own
    return "\n\n".join([*paragraphs, LEGEND]) + "\n"


def _markdown_parts(block: Block) -> Iterator[str]:
    if block.sentences:
        yield "\n".join(f"- {markdown_text(sentence)}" for sentence in block.sentences)
    if block.rows:
        yield "\n".join([_table_row(block.headers), "|---" * len(block.headers) + "|", *map(_table_row, block.rows)])


def _table_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(markdown_text, cells))} |"
