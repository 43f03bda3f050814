"""A vx_graph, whatever its nodes."""

from contextlib import suppress
from typing import NamedTuple

from ..engine import Unsupported
from . import abi
from .context import Scope
from .library import CallFailed, Handle

NANOSECOND = 1e-9


class Counters(NamedTuple):
    graph: float
    nodes: list[float]


class VxGraph:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.handle = scope.create("Graph", "vxCreateGraph", scope.context)
        self.nodes: list[Handle] = []
        self.process = scope.library.bound("vxProcessGraph", self.handle)

    def add(self, function: str, *arguments: object) -> Handle:
        self.nodes.append(self.scope.create("Node", function, self.handle, *arguments))
        return self.nodes[-1]

    def verify(self) -> None:
        self.scope.library.call("vxVerifyGraph", self.handle)

    def schedule(self) -> None:
        self.scope.library.call("vxScheduleGraph", self.handle)

    def wait(self) -> None:
        self.scope.library.call("vxWaitGraph", self.handle)

    def last_seconds(self) -> Counters | None:
        """What the library says that the last run took, and each node in it. None unless it has counted them all."""
        with suppress(CallFailed, Unsupported):
            query = self.scope.library.query
            counters = [
                query("vxQueryGraph", self.handle, abi.GRAPH_PERFORMANCE, abi.Performance()),
                *(query("vxQueryNode", node, abi.NODE_PERFORMANCE, abi.Performance()) for node in self.nodes),
            ]
            if all(counter.num for counter in counters):
                whole, *nodes = (counter.last * NANOSECOND for counter in counters)
                return Counters(whole, nodes)
        return None
