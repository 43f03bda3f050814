"""The reports of a results folder, from its stored results alone."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from ..results.model import Result
from .concerns import concerns
from .folder import CSV, GLOSSARY, INDEX, MARKDOWN, PLOTLY, SPEC_PAGE, Derived, DerivedFiles, spec_folder
from .glossary import GLOSSARY_TERMS
from .history import histories, shown_results
from .long_csv import long_csv
from .pages import Pages
from .reproduce import setups
from .summary import grouped
from .views import VIEWS, by_view

# The file to open first, of each format.
ENTRANCES = {"html": INDEX, "markdown": MARKDOWN, "csv": CSV}
# One step for many specs, then the next, is a quarter faster than a spec at a time. The caches hold this many.
_SPECS_AT_ONCE = 200


@dataclass(frozen=True)
class Rendered:
    # The first file of each format.
    entrances: list[Path]
    # Each file that was not written, with the reason.
    refused: dict[Path, str]


def render_site(
    results: Sequence[Result],
    output: Path,
    url_root: str | None = None,
    formats: Collection[str] = tuple(ENTRANCES),
    keep_unchanged: bool = False,
) -> Rendered:
    """Results come oldest first. With `keep_unchanged`, a spec with no new result keeps the page that it has."""
    pages, derived, shown = Pages(url_root), DerivedFiles(output), shown_results(results)
    views = list(by_view(shown))
    overview = {
        "concerns": concerns(shown),
        "results": shown,
        "spec_count": len({result.spec for result in shown}),
        "run_count": len({result.run for result in results}),
        "date": results[-1].created[:10],
    }
    if "html" in formats:
        derived.write(Derived(PLOTLY, (files("plotly") / "package_data" / PLOTLY).read_text("utf-8")))
        _write_spec_files(shown, results, pages, derived, f"{version('specc')} {url_root}", keep_unchanged)
        derived.write(Derived(GLOSSARY, pages.render("glossary.html.j2", terms=GLOSSARY_TERMS)))
        sections = [Markup(view.documents.index_section(own, pages)) for view, own in views]
        derived.write(Derived(INDEX, pages.render("index.html.j2", None, sections=sections, **overview)))
    if "markdown" in formats:
        sections = [Markup(view.documents.markdown_section(own, pages)) for view, own in views]
        context = {"sections": sections, "setups": setups(shown), "terms": GLOSSARY_TERMS}
        derived.write(Derived(MARKDOWN, pages.markdown("report.md.j2", **context, **overview)))
    if "csv" in formats:
        derived.write(Derived(CSV, long_csv(shown)))
    return Rendered([output / name for kind, name in ENTRANCES.items() if kind in formats], derived.refused)


def _write_spec_files(
    shown: Sequence[Result], results: Sequence[Result], pages: Pages, derived: DerivedFiles, maker: str, keep: bool
) -> None:
    history = grouped(results, lambda result: result.spec)
    wanted = [
        (own[-1], path, make, stamp)
        for spec, own in grouped(shown, lambda result: result.spec).items()
        for stamp in [_stamp(maker, history[spec])]
        for name, make in _spec_files(own, history[spec], pages).items()
        for path in [f"{spec_folder(spec)}/{name}"]
        if not (keep and derived.is_made_from(path, stamp))
    ]
    for start in range(0, len(wanted), _SPECS_AT_ONCE):
        batch = wanted[start : start + _SPECS_AT_ONCE]
        for newest, *_ in batch:
            VIEWS[newest.kind].read_ahead(newest.about.text)
        derived.write(*(Derived(path, make(), stamp) for _, path, make, stamp in batch))


def _spec_files(shown: Sequence[Result], history: Sequence[Result], pages: Pages) -> dict[str, Callable[[], str]]:
    others = {name: partial(make, own) for view, own in by_view(shown) for name, make in view.spec_files.items()}
    return {SPEC_PAGE: partial(_spec_page, shown, history, pages), **others}


def _spec_page(shown: Sequence[Result], history: Sequence[Result], pages: Pages) -> str:
    """A spec that changed its kind has two sections."""
    newest = shown[-1]
    return pages.render(
        "spec.html.j2",
        spec=newest.spec,
        newest=next((result for result in reversed(shown) if not result.imported), newest),
        concerns=concerns(shown),
        sections=[Markup(view.documents.spec_section(own, pages)) for view, own in by_view(shown)],
        histories=histories(history),
        runs=list(dict.fromkeys(result.run for result in history)),
        setups=setups(shown),
    )


def _stamp(maker: str, history: Sequence[Result]) -> str:
    """Stored results never change, so their runs and times stand for them."""
    text = " ".join([maker, *(result.run + result.created for result in history)])
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
