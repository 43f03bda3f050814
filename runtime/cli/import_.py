"""specc import"""

from dataclasses import replace
from pathlib import Path

import click

from .options import DEFAULT_OUTPUT, json_option


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_OUTPUT,
    show_default=True,
    help="The results folder.",
)
@click.option("--label", help="Keeps these results apart from others.  [default: the tool, or the OpenVX library]")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="numba_bench's output folder. Its results then get the ids that `specc run` gives those benchmarks.",
)
@json_option
def import_(files: tuple[Path, ...], output: Path, label: str | None, root: Path | None, as_json: bool) -> None:
    """Store the results of LAAB-Python, numba_bench or openvx-mark as a run."""
    from ..importers import read_foreign
    from ..report.terminal import console, plain, print_messages
    from ..report.views import print_results
    from ..results.store import RunFolder
    from .run import results_document

    found = read_foreign(files, label, root)
    folder = RunFolder(output)
    results = [replace(result, run=folder.name) for result in found]
    for result in results:
        folder.save(result)
    if as_json:
        click.echo(results_document(results, folder.name))
    else:
        print_results(results, console())
    errors = console(stderr=True)
    print_messages(results, errors)
    errors.print(plain(f"\nImported into {folder.path}. specc checked none of their outputs."), soft_wrap=True)
