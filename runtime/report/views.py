"""How each kind's results are shown. A view gets results of its own kind only, each key once."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from rich.console import Console

from ..results.model import Result
from . import benchmark, expression, graph
from .pages import Pages


class View(Protocol):
    def print_results(self, results: Sequence[Result], out: Console) -> None:
        """Tables for the terminal."""

    def index_section(self, results: Sequence[Result], pages: Pages) -> str:
        """Its part of `index.html`."""

    def spec_files(self, results: Sequence[Result], pages: Pages) -> Mapping[str, str]:
        """The text of each file under `<id>/`, such as `results.html`, from the results of one spec."""


VIEWS: dict[str, View] = {
    "expression": expression,
    "benchmark": benchmark,
    "graph": graph,
}


def by_view(results: Sequence[Result]) -> Iterator[tuple[View, list[Result]]]:
    for kind, view in VIEWS.items():
        if own := [result for result in results if result.kind == kind]:
            yield view, own


def print_results(results: Sequence[Result], out: Console) -> None:
    for view, own in by_view(results):
        view.print_results(own, out)
