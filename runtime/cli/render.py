"""specc render"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import BadCall
from .options import DEFAULT_OUTPUT, split_items, url_root_option

if TYPE_CHECKING:
    from ..report.site import Rendered

FORMATS = ("html", "markdown", "csv")
_SHORT_FOR = {"md": ("markdown",), "all": FORMATS}


def _parse_formats(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> Sequence[str]:
    chosen = [name for item in split_items(texts) for name in _SHORT_FOR.get(item.lower(), [item.lower()])]
    if unknown := [name for name in chosen if name not in FORMATS]:
        raise click.BadParameter(f"there is no format {unknown[0]!r}: choose from {', '.join(FORMATS)}")
    return chosen or FORMATS


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default=DEFAULT_OUTPUT)
@click.option(
    "--format",
    "formats",
    multiple=True,
    callback=_parse_formats,
    metavar="FORMAT,...",
    help=f"Of {', '.join(FORMATS)}.  [default: all]",
)
@url_root_option
def render(folder: Path, formats: Sequence[str], url_root: str | None) -> None:
    """Write the reports of FOLDER from the results stored there.  [default: out]"""
    rendered = _render(folder, url_root, formats, keep_unchanged=False)
    for path in rendered.entrances:
        if path not in rendered.refused:
            click.echo(path)
    if rendered.refused:
        click.get_current_context().exit(1)


def render_folder(folder: Path, url_root: str | None, must_be_whole: bool = False) -> str:
    """For `specc run`. Returns where the front page is."""
    rendered = _render(folder, url_root, FORMATS, keep_unchanged=True)
    if must_be_whole and rendered.refused:
        raise click.ClickException("the report is incomplete")
    index = rendered.entrances[0]
    if index in rendered.refused:
        return "the front page was not written"
    return f"{index}, which is incomplete: see the warnings above" if rendered.refused else str(index)


def _render(folder: Path, url_root: str | None, formats: Sequence[str], keep_unchanged: bool) -> "Rendered":
    from ..report.site import render_site
    from ..report.terminal import console, plain
    from ..results.store import read_results

    errors = console(stderr=True)
    stored = read_results(folder)
    for path, reason in stored.unreadable.items():
        errors.print(plain(f"warning: passing over {path}: {reason}"), soft_wrap=True)
    if not stored.results:
        raise BadCall(f"{folder} holds no results: give the folder that holds `runs`, as `specc run -o` does")
    rendered = render_site(stored.results, folder, url_root, formats, keep_unchanged)
    for path, reason in rendered.refused.items():
        errors.print(plain(f"warning: not writing {path}: {reason}"), soft_wrap=True)
    return rendered
