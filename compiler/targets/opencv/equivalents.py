"""How OpenCV computes a kernel. Every module in this package is loaded, and each `@equivalent` there counts."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...vision.catalogue import EXACT, Parameters, Tolerance
from ...vision.graph import Graph, Node, by_name, flat
from ..hosted import Call, InPlaceRoutine

# From the border, the planes of the inputs and then of the outputs, and the parameters by name, to the call to time.
Binder = Callable[..., Call]


@dataclass(frozen=True)
class Equivalent:
    bind: Binder
    # How far OpenCV's rounding takes it from the OpenVX definition.
    tolerance: Callable[[Parameters], Tolerance]
    # Why it cannot compute this node, if it cannot.
    lacks: Callable[[Node], str | None]
    # Whether `bind` takes the node first, for the formats and valid regions that planes do not show.
    takes_node: bool = False


_EQUIVALENTS: dict[str, Equivalent] = {}


def equivalent(
    kernel: str,
    tolerance: Tolerance | Callable[[Parameters], Tolerance] = EXACT,
    lacks: Callable[[Node], str | None] = lambda _: None,
    takes_node: bool = False,
) -> Callable[[Binder], Binder]:
    def register(bind: Binder) -> Binder:
        allowed = tolerance if callable(tolerance) else lambda _: tolerance
        _EQUIVALENTS[kernel] = Equivalent(bind, allowed, lacks, takes_node)
        return bind

    return register


@cache
def equivalents() -> Mapping[str, Equivalent]:
    package = importlib.import_module(__package__)
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return _EQUIVALENTS


def missing(node: Node) -> str | None:
    if any(value.type.format == "U1" for value in (*node.inputs, *node.outputs)):
        return "OpenCV has no images of one bit a pixel"
    found = equivalents().get(node.kernel.name)
    return found.lacks(node) if found else f"OpenCV has no equivalent of {node.kernel.name}"


class NodeRoutine(InPlaceRoutine):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        (self._node,) = graph.nodes
        self._graph = graph

    def on(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> Call:
        node, graph = self._node, self._graph
        # One image may be several of a node's arguments.
        planes = flat(node.inputs, by_name(graph.inputs, inputs))
        found = equivalents()[node.kernel.name]
        return found.bind(*[node] * found.takes_node, graph.border, *planes, *outputs, **node.parameters)
