"""specc render"""

from pathlib import Path

import click

from ..errors import BadCall
from .options import DEFAULT_OUTPUT, url_root_option


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default=DEFAULT_OUTPUT)
@url_root_option
def render(folder: Path, url_root: str | None) -> None:
    """Write the pages of FOLDER from the results stored there.  [default: out]"""
    click.echo(render_folder(folder, url_root))


def render_folder(folder: Path, url_root: str | None) -> Path:
    from ..report.site import render_site
    from ..report.terminal import console, plain
    from ..results.store import read_results

    stored = read_results(folder)
    for path, reason in stored.unreadable.items():
        console(stderr=True).print(plain(f"warning: passing over {path}: {reason}"), soft_wrap=True)
    if not stored.results:
        raise BadCall(f"{folder} holds no results: `specc run` stores them in {folder / 'runs'}")
    return render_site(stored.results, folder, url_root)
