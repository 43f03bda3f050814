"""Commands that read specs and run nothing: validate, list and explain."""

import json
from pathlib import Path

import click

from specc.schema import find_specs

from ..errors import BadCall
from .errors import for_every
from .options import (
    DEFAULT_OUTPUT,
    dtype_option,
    json_option,
    parse_frameworks,
    require_known_sizes,
    root_option,
    size_option,
)


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@root_option
def validate(paths: tuple[str, ...], root: Path | None) -> None:
    """Check specs without running any of their code."""
    from specc.compiler import check_spec

    found = find_specs(paths, root=root, exclude=[DEFAULT_OUTPUT])
    count = len(for_every(found, lambda file: check_spec(file.path)))
    click.echo("1 spec is valid" if count == 1 else f"{count} specs are valid")


@click.command("list")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@root_option
def list_(paths: tuple[str, ...], root: Path | None) -> None:
    """Show specs (the built-in ones by default), frameworks and devices."""
    from specc.compiler import check_spec

    from ..report.terminal import console, grid, plain
    from .frameworks import framework_rows

    found = find_specs(paths or ["builtin:"], root=root, exclude=[DEFAULT_OUTPUT])
    specs = grid("spec", "name", "sizes", "dtype", "interfaces")
    for file, spec in zip(found, for_every(found, lambda file: check_spec(file.path)), strict=True):
        sizes = " ".join(f"{name}={','.join(map(str, values))}" for name, values in spec.sizes.items())
        specs.add_row(*map(plain, (file.id, spec.name, sizes, spec.dtype, ", ".join(spec.interfaces))))
    out = console()
    out.print(specs)
    out.print()
    frameworks = grid("framework", "version", "modes", "devices")
    for row in framework_rows():
        frameworks.add_row(*map(plain, row))
    out.print(frameworks)


@click.command()
@click.argument("path", metavar="SPEC")
@click.option(
    "--framework",
    "frameworks",
    multiple=True,
    callback=parse_frameworks,
    metavar="F",
    help="[default: numpy]",
)
@size_option
@dtype_option
@json_option
def explain(
    path: str,
    frameworks: list[tuple[str, str | None]],
    sizes: dict[str, list[int]],
    dtype: str | None,
    as_json: bool,
) -> None:
    """Show a spec's plans, their FLOPs, and source to paste."""
    from specc import compiler

    from ..experiments.expression.experiment import chosen_modes
    from ..experiments.interface import Options

    found = find_specs([path])
    if len(found) > 1:
        raise BadCall(f"explain takes one spec, and {path} holds {len(found)}")
    if len(frameworks) > 1:
        raise BadCall("explain takes one framework")
    ((framework, _),) = chosen_modes(Options(frameworks=frameworks))
    spec = compiler.check_spec(found[0].path)
    require_known_sizes(sizes, compiler.analyse(spec).sizes)
    problem = compiler.analyse(spec, {name: values[0] for name, values in sizes.items()}, dtype)
    explanation = compiler.explain(problem, framework)
    click.echo(json.dumps(explanation.as_json(), indent=1) if as_json else explanation.as_text())
