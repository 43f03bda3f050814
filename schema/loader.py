"""Reads a spec of any kind, from a file or a mapping."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import Fault, SpecError, in_order
from .expression import ExpressionSpec
from .expression_reader import read_expression
from .from_mapping import read_mapping
from .from_yaml import read_yaml
from .node import Node
from .validation import validate
from .wording import choices_help, nearest, quoted

SpecSource = str | os.PathLike[str] | Mapping[str, Any]

# A kind is a `<kind>.schema.json` and a function from its validated nodes to its typed spec.
KINDS: dict[str, Callable[[Node, Path | None, list[Fault]], ExpressionSpec | None]] = {
    "expression": read_expression,
}
_DEFAULT_KIND = "expression"


@dataclass(frozen=True)
class Reading:
    """Every fault of a spec, and as much of it as could be read, so that its formulas can be checked."""

    spec: ExpressionSpec | None
    faults: tuple[Fault, ...]


def read_spec(source: SpecSource) -> Reading:
    """Reads a file or a mapping. Bad input gives faults, and never an exception."""
    faults: list[Fault] = []
    try:
        if isinstance(source, Mapping):
            path, document = (
                None,
                read_mapping({"kind": _DEFAULT_KIND, "name": _DEFAULT_KIND, **source}, faults),
            )
        else:
            path, document = Path(source), read_yaml(os.fspath(source), faults)
        kind = _kind(document)
    except SpecError as error:
        return Reading(None, in_order([*faults, *error.faults]))
    spec = KINDS[kind](validate(document, kind, faults), path, faults)
    return Reading(spec, in_order(faults))


def load_spec(source: SpecSource) -> ExpressionSpec:
    """Reads a file or a mapping. Raises SpecError with every fault."""
    reading = read_spec(source)
    if reading.faults or reading.spec is None:
        raise SpecError(reading.faults)
    return reading.spec


def _kind(document: Node) -> str:
    """The kind to check the document as. Its schema reports a `kind` that is missing or misspelt."""
    if not isinstance(document.value, dict):
        help = "start with `kind: expression`, with a space after the colon"
        raise SpecError([document.fault("a spec is a mapping of keys to values", help)])
    node = document.get("kind")
    if node is None or not isinstance(node.value, str):
        return _DEFAULT_KIND
    if kind := nearest(node.value, KINDS) or next((kind for kind in KINDS if kind in document.entries), None):
        return kind
    raise SpecError([node.fault(f"{quoted(node.value)} is not a kind of spec", choices_help(node.value, KINDS))])
