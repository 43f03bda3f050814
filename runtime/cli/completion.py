"""specc completion, and what a shell offers for paths, frameworks and `--slurm`."""

from collections.abc import Iterable
from pathlib import PurePosixPath

import click
from click.shell_completion import CompletionItem, get_completion_class

_BUILTIN = "builtin:"


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(shell: str) -> None:
    """Print the script that completes specc's commands in a shell."""
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(click.get_current_context().find_root().command, {}, "specc", "_SPECC_COMPLETE").source())


def complete_paths(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    # Bash makes three words of builtin:linalg, and replaces only the last.
    before = tuple(context.params.get(parameter.name or "") or ())
    if before[-2:] == ("builtin", ":") or (*before[-1:], typed) == ("builtin", ":"):
        return _matching(_builtin_names(typed), typed.removeprefix(":"))
    if typed.startswith("bui") and (found := _matching((_BUILTIN + name for name in _builtin_names(typed)), typed)):
        return found
    return [CompletionItem(typed, type="file")]


def _builtin_names(typed: str) -> list[str]:
    """The suites, and below them down to the level that is being typed."""
    from specc.schema import find_specs

    paths = (PurePosixPath(file.id).parts[1:] for file in find_specs([_BUILTIN]))
    return sorted({"/".join(parts[: typed.count("/") + 1]) for parts in paths})


def complete_frameworks(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    from specc.compiler.targets import FRAMEWORKS, get_target
    from specc.compiler.targets.engines import ENGINES

    earlier, comma, last = typed.rpartition(",")
    modes = (f"{name}:{mode}" for name in FRAMEWORKS for mode in get_target(name).modes)
    names = modes if ":" in last else sorted({*FRAMEWORKS, *ENGINES})
    return _matching((earlier + comma + name for name in names), typed)


def complete_slurm_keys(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    from ..cluster.request import KEYS

    return _matching((f"{key}=" for key in KEYS), typed)


def _matching(words: Iterable[str], typed: str) -> list[CompletionItem]:
    return [CompletionItem(word) for word in words if word.startswith(typed)]
