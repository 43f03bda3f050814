"""What every kind's output in the terminal is made of."""

from collections import defaultdict
from collections.abc import Sequence
from io import TextIOWrapper

from rich.console import Console
from rich.text import Text

from ..experiments.interface import Listing
from ..results.model import Result
from ..units import format_point
from .grid import Grid
from .summary import framework_title, outcome
from .text import printable

_STYLES = {"pass": "green", "fail": "yellow", "inconclusive": "cyan", "skipped": "dim", "ok": ""}
# Where there is no terminal to fit, lines are not wrapped.
_UNBOUNDED_WIDTH = 1000


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if isinstance(made.file, TextIOWrapper):
        made.file.reconfigure(errors="replace")  # Not every locale can spell → or µ.
    if not made.is_terminal:
        made.width = _UNBOUNDED_WIDTH
    return made


def plain(text: str, style: str = "") -> Text:
    """Users' text, with nothing left in it that a terminal would obey."""
    return Text(printable(text), style)


def grid(*headers: str) -> Grid:
    return Grid(*map(plain, headers))


def print_listing(listing: Listing, out: Console) -> None:
    table = grid(*listing.headers)
    for row in listing.rows:
        table.add_row(*map(plain, row))
    out.print(table)


def styled_outcome(result: Result) -> Text:
    return plain(outcome(result), _STYLES.get(result.verdict or result.status, "bold red"))


def print_checks(results: Sequence[Result], out: Console) -> None:
    """For results of any kind that have no times."""
    made = grid("spec", "case", "of", "check")
    for result in results:
        names = result.spec, format_point(result.case), framework_title(result)
        made.add_row(*map(plain, names), styled_outcome(result))
    out.print(made)


def print_messages(results: Sequence[Result], out: Console) -> None:
    """Each message once, however many cases it ended."""
    cases = defaultdict(list)
    for result in results:
        if result.message:
            title = ", ".join(filter(None, [framework_title(result), result.settings.label]))
            cases[title, result.verdict or result.status, result.message].append(result)
    if cases:
        out.print()
    for (framework, status, message), same in cases.items():
        first = same[0]
        where = f"{first.spec} {format_point(first.case)}".strip()
        others = f" and {len(same) - 1} more" if len(same) > 1 else ""
        out.print(plain(f"{status}: {where}{others} on {framework}: {message}"), soft_wrap=True)
