"""Flags that several commands share, and the parsing of lists in them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from ..errors import BadCall

DEFAULT_OUTPUT = Path("out")
LARGEST_COUNT = 2**63 - 1


def split_items(texts: Iterable[str]) -> list[str]:
    return [item.strip() for text in texts for item in text.split(",")]


def _count(text: str) -> int:
    try:
        if 1 <= int(text) <= LARGEST_COUNT:
            return int(text)
    except ValueError:
        pass
    raise click.BadParameter(f"{text!r} is not a whole number from 1 to 2⁶³ − 1")


def parse_counts(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[int]:
    return list(dict.fromkeys(map(_count, split_items(texts))))


def parse_names(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(filter(None, split_items(texts))))


def _parse_url(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text and not text.lower().startswith(("http://", "https://")):
        raise click.BadParameter(f"{text!r} must start with https:// or http://")
    return text


def parse_frameworks(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[tuple[str, str | None]]:
    parts = (item.lower().partition(":") for item in split_items(texts))
    return [(name, mode if colon else None) for name, colon, mode in parts]


def _parse_sizes(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[int]]:
    sizes: dict[str, list[int]] = {}
    for text in texts:
        name = ""
        for item in split_items([text]):
            if "=" in item:
                name, item = map(str.strip, item.split("=", 1))
            if not name:
                raise click.BadParameter(f"{text!r} names no size: write n=500 or n=500,1000")
            sizes.setdefault(name, []).append(_count(item))
    return sizes


def require_flags_apply(flags: Mapping[str, object], kinds: Iterable[str]) -> None:
    """A flag that is some kinds' own must have a spec of one of them to act on."""
    from ..experiments import KINDS

    present = set(kinds)
    for parameter in click.get_current_context().command.params:
        owners = [name for name, kind in KINDS.items() if parameter.name in kind.FLAGS]
        if owners and flags.get(parameter.name or "") and present.isdisjoint(owners):
            raise BadCall(f"{parameter.opts[-1]} affects no spec here: it is for {' and '.join(owners)} specs")


size_option = click.option(
    "--size",
    "sizes",
    multiple=True,
    callback=_parse_sizes,
    metavar="NAME=N,...",
    help="Override a size of the specs.",
)
dtype_option = click.option(
    "--dtype",
    type=click.Choice(["float32", "float64"], case_sensitive=False),
    help="Override the specs' dtype.",
)
device_option = click.option(
    "--device", type=click.Choice(["cpu", "gpu"], case_sensitive=False), help="[default: cpu, or gpu for cupy]"
)
root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where spec ids start.  [default: the git repository, else this folder]",
)
url_root_option = click.option(
    "--url-root", callback=_parse_url, metavar="URL", help="Where the root is published: pages link to specs under it."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
