"""The flags that only graph specs obey."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path

import click

from specc.schema import Resolution
from specc.schema.graph import MAX_EXTENT

from .options import parse_counts, parse_names, split_items

DEEPEST_CHAIN = 1024

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def _parse_resolutions(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> list[Resolution]:
    try:
        return [Resolution.parse(item) for item in split_items(texts)]
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _parse_depths(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[int]:
    depths = parse_counts(context, parameter, texts)
    if max(depths, default=1) > DEEPEST_CHAIN:
        raise click.BadParameter(f"a chain is at most {DEEPEST_CHAIN:,} deep, not {max(depths):,}")
    return depths


def _list_framework(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        from ..experiments.graph.listing import scenario_listing
        from ..report.terminal import console, print_listing

        print_listing(scenario_listing(framework_only=True), console())
        context.exit()


def _list_option(
    flag: str, name: str, metavar: str, text: str, parse: Callable[..., object] = parse_names
) -> Decorator:
    return click.option(flag, name, multiple=True, callback=parse, metavar=f"{metavar},...", help=text)


resolution_option = _list_option(
    "--resolution", "resolutions", "R", "For graphs: VGA, HD, FHD, 4K, 8K or WIDTHxHEIGHT.", _parse_resolutions
)
_OPTIONS = (
    resolution_option,
    click.option("--width", type=click.IntRange(1, MAX_EXTENT), help="For graphs, in place of each resolution's."),
    click.option("--height", type=click.IntRange(1, MAX_EXTENT), help="For graphs, in place of each resolution's."),
    click.option("--iterations", type=click.IntRange(1), help="Time this many single runs of each graph."),
    click.option("--warmup", type=click.IntRange(0), help="Untimed runs of each graph, besides those that check it."),
    click.option(
        "--openvx-lib",
        "openvx_libraries",
        multiple=True,
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Run graphs on this vendor's libopenvx. Give it again for each further library.",
    ),
    _list_option("--feature-set", "feature_sets", "SET", "vision, enhanced_vision, framework, all or everything."),
    _list_option("--category", "categories", "NAME", "Only the graph specs of these categories."),
    _list_option("--kernel", "kernels", "NAME", "Only the graph specs of these names."),
    _list_option(
        "--framework-chain-depths", "chain_depths", "N", "For verify_chain.  [default: 1,4,16,64]", _parse_depths
    ),
    click.option(
        "--list-framework",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_list_framework,
        help="Show the framework scenarios, and run nothing.",
    ),
)


def graph_options(command: Command) -> Command:
    return reduce(lambda decorated, option: option(decorated), reversed(_OPTIONS), command)
