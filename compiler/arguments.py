"""How every compiled callable takes its arguments: by name or in order."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from unicodedata import normalize


class OperandError(ValueError, TypeError):
    """An argument is missing or unknown, or has the wrong shape, dtype or properties."""


def by_declared_name(
    declared: Collection[str], ordered: Sequence[Any], named: Mapping[str, Any], noun: str
) -> dict[str, Any]:
    """The arguments that were given. `noun` is what the spec calls them."""
    given = dict(zip(declared, ordered, strict=False))
    if len(ordered) > len(declared):
        raise OperandError(f"{len(ordered)} arguments were given for the {noun}s {', '.join(declared)}")
    for typed, value in named.items():
        name = typed if typed in declared else _as_declared(typed, declared)
        if name not in declared:
            raise OperandError(f"there is no {noun} {name}; the {noun}s are {', '.join(declared)}")
        if name in given:
            raise OperandError(f"{noun} {name} is given twice")
        given[name] = value
    return given


def _as_declared(typed: str, declared: Collection[str]) -> str:
    """Python rewrites a keyword such as µ (micro) to its normal form, μ (mu)."""
    return next((name for name in declared if normalize("NFKC", name) == normalize("NFKC", typed)), typed)
