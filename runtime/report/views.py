"""How each kind's results are shown. A view gets results of its own kind only, each key once for each machine."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from rich.console import Console

from ..results.model import Result
from . import benchmark, expression, expression_pages, graph, graph_pages
from .benchmark import pages as benchmark_pages
from .pages import Pages


class Documents(Protocol):
    def index_section(self, results: Sequence[Result], pages: Pages) -> str:
        """Its part of `index.html`."""

    def markdown_section(self, results: Sequence[Result], pages: Pages) -> str:
        """Its part of `report.md`."""

    def spec_section(self, results: Sequence[Result], pages: Pages) -> str:
        """The middle of `<id>/results.html`, from the results of one spec."""

    def spec_files(self, results: Sequence[Result]) -> Mapping[str, str]:
        """The text of any other file under `<id>/`."""


@dataclass(frozen=True)
class View:
    print_results: Callable[[Sequence[Result], Console], None]
    documents: Documents


VIEWS = {
    "expression": View(expression.print_results, expression_pages),
    "graph": View(graph.print_results, graph_pages),
    "benchmark": View(benchmark.print_results, benchmark_pages),
}


def by_view(results: Sequence[Result]) -> Iterator[tuple[Documents, list[Result]]]:
    return ((view.documents, own) for view, own in _by_kind(results))


def print_results(results: Sequence[Result], out: Console) -> None:
    for view, own in _by_kind(results):
        view.print_results(own, out)


def _by_kind(results: Sequence[Result]) -> Iterator[tuple[View, list[Result]]]:
    for kind, view in VIEWS.items():
        if own := [result for result in results if result.kind == kind]:
            yield view, own
