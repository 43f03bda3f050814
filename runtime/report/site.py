"""The reports of a results folder, from its stored results alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from ..collector import collector_paused
from ..results.model import Result
from .concerns import concerns
from .folder import CSV, GLOSSARY, INDEX, MARKDOWN, PLOTLY, Derived, DerivedFiles
from .glossary import GLOSSARY_TERMS
from .history import shown_results
from .long_csv import long_csv
from .page_writers import writing_spec_files
from .pages import Pages
from .reproduce import setups
from .spec_files import by_spec
from .views import by_view

# The file to open first, of each format.
ENTRANCES = {"html": INDEX, "markdown": MARKDOWN, "csv": CSV}


@dataclass(frozen=True)
class Rendered:
    # The first file of each format.
    entrances: list[Path]
    # Each file that was not written, with the reason.
    refused: dict[Path, str]


@collector_paused()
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
    specs = list(by_spec(shown, results, f"{version('specc')} {url_root}")) if "html" in formats else []
    stale = [spec for spec in specs if not (keep_unchanged and spec.is_rendered(pages, derived))]
    with writing_spec_files(stale, pages, derived):
        if "html" in formats:
            derived.write(Derived(PLOTLY, (files("plotly") / "package_data" / PLOTLY).read_text("utf-8")))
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
