"""The files under each `<id>/`."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from ..results.model import Result
from .concerns import concerns
from .folder import SPEC_PAGE, Derived, DerivedFiles, spec_folder
from .history import histories
from .pages import Pages
from .reproduce import setups
from .summary import grouped
from .views import VIEWS, by_view

# One step for many specs, then the next, is a quarter faster than a spec at a time. The caches hold this many.
_SPECS_AT_ONCE = 200


@dataclass(frozen=True)
class SpecResults:
    shown: list[Result]
    history: list[Result]
    # Of what its files are made from.
    stamp: str

    def makers(self, pages: Pages) -> dict[str, Callable[[], str]]:
        """By the file's name in the results folder."""
        folder = spec_folder(self.shown[0].spec)
        makers: dict[str, Callable[[], str]] = {f"{folder}/{SPEC_PAGE}": partial(self._page, pages)}
        for view, own in by_view(self.shown):
            makers |= {f"{folder}/{name}": partial(make, own) for name, make in view.spec_files.items()}
        return makers

    def is_rendered(self, pages: Pages, derived: DerivedFiles) -> bool:
        return all(derived.is_made_from(name, self.stamp) for name in self.makers(pages))

    def _page(self, pages: Pages) -> str:
        """A spec that changed its kind has two sections."""
        shown = self.shown
        return pages.render(
            "spec.html.j2",
            spec=shown[-1].spec,
            newest=next((result for result in reversed(shown) if not result.imported), shown[-1]),
            concerns=concerns(shown),
            sections=[Markup(view.documents.spec_section(own, pages)) for view, own in by_view(shown)],
            histories=histories(self.history),
            runs=list(dict.fromkeys(result.run for result in self.history)),
            setups=setups(shown),
        )


def by_spec(shown: Sequence[Result], results: Sequence[Result], maker: str) -> Iterator[SpecResults]:
    history = grouped(results, lambda result: result.spec)
    for spec, own in grouped(shown, lambda result: result.spec).items():
        # Stored results never change, so their runs and times stand for them.
        text = " ".join([maker, *(result.run + result.created for result in history[spec])])
        yield SpecResults(own, history[spec], hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16])


def write_spec_files(specs: Sequence[SpecResults], pages: Pages, derived: DerivedFiles) -> None:
    for start in range(0, len(specs), _SPECS_AT_ONCE):
        batch = specs[start : start + _SPECS_AT_ONCE]
        for newest in (spec.shown[-1] for spec in batch):
            VIEWS[newest.kind]().read_ahead(newest.about.text)
        derived.write(
            *(Derived(name, make(), spec.stamp) for spec in batch for name, make in spec.makers(pages).items())
        )
