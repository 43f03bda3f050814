"""The one place where errors become messages and exit statuses."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from specc.schema import Fault, SpecError

from ..errors import BadCall

Item = TypeVar("Item")
Made = TypeVar("Made")


class ReportingGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SpecError as error:
            click.echo(str(error), err=True)
            ctx.exit(2)
        except BadCall as error:
            # It may quote a file, whose control characters a terminal would obey.
            click.echo("".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in f"Error: {error}"), err=True)
            ctx.exit(2)
        except BrokenPipeError:
            raise  # Click ends quietly on this one.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


def for_every(items: Iterable[Item], make: Callable[[Item], Made]) -> list[Made]:
    """Goes on after a bad spec, then raises one SpecError with the faults of all."""
    made = []
    faults: list[Fault] = []
    for item in items:
        try:
            made.append(make(item))
        except SpecError as error:
            faults += error.faults
    if faults:
        raise SpecError(faults)
    return made
