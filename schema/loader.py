"""Reads a spec of any kind, from a file or a mapping."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar, cast

from .benchmark import BENCH_FILES, BenchmarkSpec
from .benchmark_reader import read_benchmark
from .errors import Fault, Position, SpecError, in_order
from .expression import ExpressionSpec
from .expression_reader import read_expression
from .from_mapping import read_mapping
from .from_yaml import read_yaml
from .graph import GraphSpec
from .graph_reader import read_graph
from .node import Node
from .validation import validate
from .wording import choices_help, nearest, quoted

SpecSource = str | os.PathLike[str] | Mapping[str, Any]

Spec: TypeAlias = ExpressionSpec | BenchmarkSpec | GraphSpec
OwnSpec = TypeVar("OwnSpec", bound=Spec, covariant=True)

# A kind is a `<kind>.schema.json`, a member of `Spec`, and a function from its validated nodes to that type.
KINDS: dict[str, Callable[[Node, Path | None, list[Fault]], Spec | None]] = {
    "expression": read_expression,
    "graph": read_graph,
    "benchmark": read_benchmark,
}
_DEFAULT_KIND = "expression"


@dataclass(frozen=True)
class Reading(Generic[OwnSpec]):
    """Every fault of a spec, and as much of it as could be read, so that its formulas can be checked."""

    # The kind that it was read as.
    kind: str
    spec: OwnSpec | None
    faults: tuple[Fault, ...]

    def whole(self, later_faults: Callable[[OwnSpec], Iterable[Fault]] = lambda _: ()) -> OwnSpec:
        """Raises SpecError with every fault, and with those that `later_faults` finds in what could be read."""
        faults = [*self.faults, *(later_faults(self.spec) if self.spec else ())]
        if faults or self.spec is None:
            raise SpecError(faults)
        return self.spec


def read_spec(source: SpecSource) -> Reading[Spec]:
    """Reads a file or a mapping. Bad input gives faults, and never an exception."""
    faults: list[Fault] = []
    try:
        path, document = _document(source, faults)
        kind = _kind(document, path)
    except SpecError as error:
        return Reading(_DEFAULT_KIND, None, in_order([*faults, *error.faults]))
    spec = KINDS[kind](validate(document, kind, faults), path, faults)
    return Reading(kind, spec, in_order(faults))


def read_spec_as(source: SpecSource, wanted: type[OwnSpec]) -> Reading[OwnSpec]:
    """As `read_spec`, for a caller that serves one kind. A spec of another kind is a fault."""
    reading = read_spec(source)
    if reading.spec is None or isinstance(reading.spec, wanted):
        return cast(Reading[OwnSpec], reading)
    place = Position("<spec>" if isinstance(source, Mapping) else os.fspath(source))
    return Reading(reading.kind, None, (Fault(place, f"a spec of kind {reading.kind} cannot be used here"),))


def load_spec(source: SpecSource) -> Spec:
    """Reads a file or a mapping. Raises SpecError with every fault."""
    return read_spec(source).whole()


def _document(source: SpecSource, faults: list[Fault]) -> tuple[Path | None, Node]:
    if isinstance(source, Mapping):
        return None, read_mapping({"kind": _DEFAULT_KIND, "name": _DEFAULT_KIND, **source}, faults)
    return Path(source), read_yaml(os.fspath(source), faults)


def _kind(document: Node, path: Path | None) -> str:
    """The kind to check the document as. Its schema reports a `kind` that is missing or misspelt."""
    if not isinstance(document.value, dict):
        help = "start with `kind: expression`, with a space after the colon"
        raise SpecError([document.fault("a spec is a mapping of keys to values", help)])
    node = document.get("kind")
    if node is None or not isinstance(node.value, str):
        if (path and path.name in BENCH_FILES) or "implementations" in document.entries:
            return "benchmark"
        return "graph" if "graph" in document.entries else _DEFAULT_KIND
    if kind := nearest(node.value, KINDS) or next((kind for kind in KINDS if kind in document.entries), None):
        return kind
    raise SpecError([node.fault(f"{quoted(node.value)} is not a kind of spec", choices_help(node.value, KINDS))])
