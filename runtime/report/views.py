"""How each kind's results are shown. A view gets results of its own kind only, each key once for each machine."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol

from rich.console import Console

from ..results.model import Result
from .folder import SPEC_JSON
from .pages import Pages


class Documents(Protocol):
    def index_section(self, results: Sequence[Result], pages: Pages) -> str:
        """Its part of `index.html`."""

    def markdown_section(self, results: Sequence[Result], pages: Pages) -> str:
        """Its part of `report.md`."""

    def spec_section(self, results: Sequence[Result], pages: Pages) -> str:
        """The middle of `<id>/results.html`, from the results of one spec."""


@dataclass(frozen=True)
class View:
    print_results: Callable[[Sequence[Result], Console], None]
    documents: Documents
    # What makes each other file under `<id>/`, from the results of one spec.
    spec_files: Mapping[str, Callable[[Sequence[Result]], str]] = field(default_factory=dict)
    # Fills the caches that a page draws on, from a spec's text.
    read_ahead: Callable[[str], object] = lambda _: None


def _expression() -> View:
    from . import expression, expression_pages

    return View(expression.print_results, expression_pages, read_ahead=expression_pages.formula_lines)


def _graph() -> View:
    from . import graph, graph_pages

    return View(graph.print_results, graph_pages)


def _benchmark() -> View:
    from . import benchmark
    from .benchmark import pages

    return View(benchmark.print_results, pages, {SPEC_JSON: pages.newest_as_json})


# Each is imported when there is a result of its kind.
VIEWS = {"expression": cache(_expression), "graph": cache(_graph), "benchmark": cache(_benchmark)}


def print_results(results: Sequence[Result], out: Console) -> None:
    for view, own in by_view(results):
        view.print_results(own, out)


def by_view(results: Sequence[Result]) -> Iterator[tuple[View, list[Result]]]:
    for kind, view in VIEWS.items():
        if own := [result for result in results if result.kind == kind]:
            yield view(), own
