"""Tables in the terminal look the same whether or not Rich lays them out."""

import io

import pytest
from rich.console import Console
from rich.text import Text

from specc.runtime.report.terminal import grid, plain


def printed(table, width):
    out = Console(file=io.StringIO(), width=width, force_terminal=True, color_system="standard")
    out.print(table)
    return Text.from_ansi(out.file.getvalue())


@pytest.mark.parametrize("width", [15, 24, 25, 80])
@pytest.mark.parametrize("name", ["行列 é", "two\nlines"])
def test_a_table_is_laid_out_as_rich_would(width, name):
    table = grid("spec", "", "verdict")
    table.add_row(plain(name), "1.5 ms", plain("wrong", "red"))
    table.add_row("short")
    own = printed(table, width)
    assert own.plain == printed(table.as_table(), width).plain
    assert own.get_style_at_offset(Console(), own.plain.index("wr")).color.number == 1
