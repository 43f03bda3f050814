"""Engines whose graph runtime is specc itself: each compiles a graph to a Routine, and the rest is shared."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from ..vision.datatypes import Layout
from ..vision.graph import Graph, Value
from ..vision.lowering import lower
from ..vision.planes import Stage
from .engine import Capability, Engine, Instance, Unsupported, Way

Call = Callable[[], object]
# The arrays of a value's planes.
Store = dict[Value, Sequence[Any]]
_CACHE_LINE = 64


def allocate(layout: Layout) -> Any:
    """An uninitialised NumPy array that starts on a cache line, so that no vector store straddles two."""
    import numpy

    height, width = layout.extents
    size = height * width * layout.channels * numpy.dtype(layout.dtype).itemsize
    block = numpy.empty(size + _CACHE_LINE, "uint8")
    start = -block.ctypes.data % _CACHE_LINE
    return block[start : start + size].view(layout.dtype).reshape(layout.shape)


def in_turn(calls: Sequence[Call]) -> Call:
    def run() -> list[object]:
        return [call() for call in calls]

    return calls[0] if len(calls) == 1 else run


def planes_of(store: Store, values: Sequence[Value]) -> list[Any]:
    return [array for value in values for array in store[value]]


def store_into(store: Store, values: Sequence[Value], arrays: Sequence[Any]) -> None:
    remaining = iter(arrays)
    for value in values:
        store[value] = [next(remaining) for _ in value.valid]


class Routine(ABC):
    """A compiled graph. It holds no images, so it serves every graph of the same structure."""

    @abstractmethod
    def __call__(self, *planes: Any) -> Sequence[Any]:
        """From the inputs' planes to new arrays for the outputs'."""

    @abstractmethod
    def bound(self, graph: Graph, store: Store) -> Call:
        """A call that reads the graph's inputs from the store, and leaves its outputs there."""


class InPlaceRoutine(Routine):
    """One that writes into dense NumPy arrays which it is given."""

    def __init__(self, graph: Graph) -> None:
        self._layouts = [layout for value in graph.outputs for layout in value.type.layouts]

    @abstractmethod
    def on(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> Call: ...

    def __call__(self, *planes: Any) -> Sequence[Any]:
        import numpy

        outputs = [allocate(layout) for layout in self._layouts]
        self.on([numpy.require(plane, requirements=["C", "A"]) for plane in planes], outputs)()
        return outputs

    def bound(self, graph: Graph, store: Store) -> Call:
        return self.on(planes_of(store, graph.inputs), planes_of(store, graph.outputs))


def parts(graph: Graph, way: Way) -> list[Graph]:
    """What is compiled as one."""
    if way in (Way.NODES, Way.IMMEDIATE):
        return [graph.single(node) for node in graph.nodes]
    return [graph.exposed() if way is Way.REAL else graph]


class HostedEngine(Engine):
    # Whether its routines are InPlaceRoutines.
    in_place = True

    @abstractmethod
    def compile(self, graph: Graph) -> Routine: ...

    def routines(self, graphs: Sequence[Graph]) -> list[Routine]:
        """Like nodes share one. Nothing is kept from one instance to the next, which would hide compile time."""
        compiled: dict[object, Routine] = {}
        keys = [_structure(graph) for graph in graphs]
        for key, graph in zip(keys, graphs, strict=True):
            if key not in compiled:
                compiled[key] = self.compile(graph)
        return [compiled[key] for key in keys]

    def awaited(self, call: Call) -> Call:
        """The call, returning only when its results are ready."""
        return call

    def instantiate(self, graph: Graph, way: Way) -> Instance:
        self.load()
        return _HostedInstance(self, graph, way)

    def function(self, graph: Graph, way: Way) -> Callable[..., list[Any]]:
        self.require(graph, way)
        self.load()
        graphs = parts(graph, way)
        last_use = {value: part for part in graphs for value in (*part.outputs, *part.inputs)}
        dead: dict[Graph, list[Value]] = {part: [] for part in graphs}
        for value in last_use.keys() - graph.outputs:
            dead[last_use[value]].append(value)
        routines, lock = self.routines(graphs), threading.Lock()

        def call(*planes: Any) -> list[Any]:
            store: Store = {}
            store_into(store, graph.inputs, planes)
            with lock:
                for part, routine in zip(graphs, routines, strict=True):
                    store_into(store, part.outputs, routine(*planes_of(store, part.inputs)))
                    for value in dead[part]:
                        del store[value]
            return planes_of(store, graph.outputs)

        return call


def _structure(graph: Graph) -> object:
    if len(graph.nodes) > 1:
        return graph
    (node,) = graph.nodes
    inputs = tuple((graph.inputs.index(value), value.type) for value in node.inputs)
    reads_regions = any(not isinstance(step, Stage) for step in lower(graph).steps)
    regions = tuple(value.valid for value in node.inputs if reads_regions)
    return node.kernel, tuple(node.parameters.items()), inputs, regions


class _HostedInstance(Instance):
    def __init__(self, engine: HostedEngine, graph: Graph, way: Way) -> None:
        super().__init__(graph)
        self._engine, self._parts = engine, parts(graph, way)
        self._store: Store = {}
        self._calls: list[Call] = []
        self._scheduler: ThreadPoolExecutor | None = None
        self._scheduled: Future[object] | None = None
        if engine.in_place:
            for value in (*graph.inputs, *(value for part in self._parts for value in part.outputs)):
                self._store[value] = [allocate(layout) for layout in value.type.layouts]

    def verify(self) -> None:
        routines = self._engine.routines(self._parts)
        self._calls = [each.bound(part, self._store) for each, part in zip(routines, self._parts, strict=True)]
        self.process = self._engine.awaited(in_turn(self._calls))  # type: ignore[method-assign,assignment]

    def write(self, inputs: Mapping[str, Any]) -> None:
        for value in self.graph.inputs:
            arrays = value.type.split(inputs[value.name])
            for array, layout in zip(arrays, value.type.layouts, strict=True):
                if array.shape != layout.shape or array.dtype != layout.dtype:
                    raise ValueError(
                        f"{value.name} must be {layout.dtype} {layout.shape}, not {array.dtype} {array.shape}"
                    )
            if self._engine.in_place:
                for own, array in zip(self._store[value], arrays, strict=True):
                    own[...] = array
            else:
                self._store[value] = [self._engine.to_device(array.copy()) for array in arrays]

    def process(self) -> None:
        raise RuntimeError("the graph is not verified, or has been released")

    def read(self) -> dict[str, Any]:
        to_host = self._engine.to_host
        return {
            value.name: value.type.join([to_host(array).copy() for array in self._store[value]])
            for value in self.graph.outputs
        }

    def schedule(self) -> None:
        if Capability.SCHEDULE not in self._engine.capabilities:
            raise Unsupported(f"{self._engine.name} cannot schedule a graph")
        if self._scheduled:
            raise RuntimeError("the graph is scheduled already")
        self._scheduler = self._scheduler or ThreadPoolExecutor(1)
        self._scheduled = self._scheduler.submit(self.process)

    def wait(self) -> None:
        scheduled, self._scheduled = self._scheduled, None
        if scheduled is None:
            raise RuntimeError("the graph is not scheduled")
        scheduled.result()

    def node_seconds(self) -> list[float] | None:
        if len(self._calls) != len(self.graph.nodes):
            return None
        seconds = []
        for call in map(self._engine.awaited, self._calls):
            start = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - start)
        return seconds

    def release(self) -> None:
        if self._scheduler:
            self._scheduler.shutdown()
        vars(self).pop("process", None)
        self._store, self._calls, self._scheduler, self._scheduled = {}, [], None, None
