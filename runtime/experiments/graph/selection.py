"""`--feature-set`, `--category` and `--kernel`, which select as they do in openvx-mark."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...errors import BadCall
from ..interface import Options
from .scores import KERNEL_SETS

FEATURE_SETS = {
    **{name: (name,) for name in (*KERNEL_SETS, "framework")},
    "all": KERNEL_SETS,
    "everything": (*KERNEL_SETS, "framework"),
}
# openvx-mark runs the two halves of async_streaming as benchmarks of their own.
_ALIASES = dict.fromkeys(("Async_Single_Box3x3_x4", "Async_Concurrent_Box3x3_x2"), "Async_Box3x3_x4")


@dataclass(frozen=True)
class Tags:
    """What the flags see of one scenario of one spec."""

    feature_set: str
    categories: tuple[str, ...]
    # The first is the one to show.
    names: tuple[str, ...]


def _spellings(names: Iterable[str]) -> set[str]:
    """AbsDiff and abs_diff are one name."""
    return {re.sub(r"[\s_-]", "", _ALIASES.get(name, name)).casefold() for name in names}


def is_filtered(options: Options) -> bool:
    return bool(options.feature_sets or options.categories or options.kernels)


def is_selected(tags: Tags, options: Options) -> bool:
    feature_sets = [name for asked in options.feature_sets for name in FEATURE_SETS[asked]]
    filters = (feature_sets, [tags.feature_set]), (options.categories, tags.categories), (options.kernels, tags.names)
    return all(not asked or _spellings(asked) & _spellings(own) for asked, own in filters)


def require_known_filters(present: Sequence[Tags], options: Options) -> None:
    """A misspelt name among good ones would otherwise just leave its cases out of a score."""
    for name in options.feature_sets:
        if name not in FEATURE_SETS:
            raise BadCall(f"there is no feature set {name!r}: choose from {', '.join(FEATURE_SETS)}")
    for flag, asked, offers in (
        ("--category", options.categories, [tags.categories for tags in present if tags.categories]),
        ("--kernel", options.kernels, [tags.names for tags in present]),
    ):
        for name in asked:
            if not any(_spellings([name]) & _spellings(own) for own in offers):
                known = ", ".join(sorted({own[0] for own in offers}))
                raise BadCall(
                    f"{flag} {name} selects no spec here: {f'choose from {known}' if known else 'none has one'}"
                )
