"""The `specc` command. Each subcommand imports what it needs when it runs, so `--help` stays quick."""

import atexit
import gc
import sys
from io import TextIOWrapper

import click

from .authoring import new, schema
from .compare import compare
from .completion import completion
from .errors import ReportingGroup
from .import_ import import_
from .render import render
from .run import run
from .specs import explain, list_, validate
from .status import status


@click.group(
    cls=ReportingGroup,
    commands=[new, schema, validate, list_, explain, run, status, render, compare, import_, completion],
)
@click.help_option("-h", "--help")
@click.version_option(package_name="specc", prog_name="specc")
def main() -> None:
    """A compiler for benchmarks: YAML specs in; checked, timed and scored results out."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every locale can spell → or µ.
    # Loading specs and results makes many objects and little garbage, and the last collection frees nothing needed.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
