"""Commands that read specs and run nothing: validate, list and explain."""

import json
from pathlib import Path
from typing import Any

import click

from specc.schema import ExpressionSpec, SpecFile, find_specs, read_spec

from ..errors import BadCall
from .completion import complete_frameworks, complete_paths
from .errors import for_every
from .graph_options import resolution_option
from .inline import formula_option, inline_spec
from .options import (
    DEFAULT_OUTPUT,
    dtype_option,
    json_option,
    parse_frameworks,
    require_flags_apply,
    root_option,
    size_option,
)


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...", shell_complete=complete_paths)
@root_option
def validate(paths: tuple[str, ...], root: Path | None) -> None:
    """Check specs without running any of their code."""
    from specc.compiler.advice import spec_warnings
    from specc.compiler.checking import program_faults

    def check(file: SpecFile) -> None:
        if isinstance(spec := read_spec(file.path).whole(program_faults), ExpressionSpec):
            for warning in spec_warnings(spec):
                click.echo(str(warning), err=True)

    count = len(for_every(find_specs(paths, root=root, exclude=[DEFAULT_OUTPUT]), check))
    click.echo("1 spec is valid" if count == 1 else f"{count} specs are valid")


@click.command("list")
@click.argument("paths", nargs=-1, metavar="[PATH]...", shell_complete=complete_paths)
@root_option
def list_(paths: tuple[str, ...], root: Path | None) -> None:
    """Show specs (the built-in ones by default), frameworks and devices."""
    from ..experiments import KINDS, load_experiment
    from ..experiments.interface import Listing
    from ..report.terminal import console, print_listing
    from .frameworks import framework_rows

    found = find_specs(paths or ["builtin:"], root=root, exclude=[DEFAULT_OUTPUT])
    specs = [
        (file.id, experiment.kind, experiment.about.name, experiment.summary())
        for file, experiment in zip(found, for_every(found, load_experiment), strict=True)
    ]
    listings = [
        Listing(("spec", "kind", "name", "measures"), specs),
        *(listing for kind in KINDS.values() for listing in kind.listings()),
        Listing(("framework", "version", "modes", "devices"), framework_rows()),
    ]
    out = console()
    for listing in listings:
        print_listing(listing, out)
        out.print()


@click.command()
@click.argument("arguments", nargs=-1, metavar="SPEC", shell_complete=complete_paths)
@formula_option
@click.option(
    "--framework",
    "frameworks",
    multiple=True,
    callback=parse_frameworks,
    shell_complete=complete_frameworks,
    metavar="F",
    help="[default: numpy]",
)
@size_option
@resolution_option
@dtype_option
@json_option
def explain(arguments: tuple[str, ...], formula: str | None, as_json: bool, **flags: Any) -> None:
    """Show a spec's plans, their FLOPs, and source to paste."""
    from ..experiments import load_experiment
    from ..experiments.interface import Options

    options = Options(**flags)
    if formula is None and len(arguments) != 1:
        raise BadCall("explain takes one spec, or -e and a formula with its operands")
    found = find_specs(arguments) if formula is None else [inline_spec(formula, arguments)]
    if len(found) > 1:
        raise BadCall(f"explain takes one spec, and {arguments[0]} holds {len(found)}")
    if len(options.frameworks) > 1:
        raise BadCall("explain takes one framework")
    experiment = load_experiment(found[0])
    require_flags_apply(flags, [experiment.kind])
    explanation = experiment.explain(options)
    click.echo(json.dumps(explanation.as_json(), indent=1) if as_json else explanation.as_text())
