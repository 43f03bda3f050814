"""What `compile_spec` and the runtime need from anything that runs graphs.

    engine = get_engine("halide")
    engine.start(threads=2)                    # in a worker started with engine.environment(2, "cpu")
    if reason := engine.lacks(graph): ...      # skip
    with engine.create(graph, Way.FUSED) as instance:
        instance.verify()
        instance.write({"src": array})
        instance.process()                     # the call to time
        verdict = Reference(graph, {"src": array}).compare(instance.read(), engine.tolerance)

Data goes in and out as NumPy arrays, by value name: one array, or a tuple of them for a value with several planes.
"""

import importlib
import importlib.util
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from enum import StrEnum
from types import ModuleType
from typing import Any, ClassVar, Self

from ..vision.catalogue import Tolerance
from ..vision.graph import Graph, Node, by_name, flat
from .base import FrameworkUnavailable

# The mode in which an engine that has graphs makes none.
IMMEDIATE_MODE = "immediate"


class Way(StrEnum):
    """How a graph is handed to an engine."""

    # One graph, whose intermediates are virtual images.
    FUSED = "fused"
    # One graph, whose intermediates are real images that must be written.
    REAL = "real"
    # A verified graph for each node, processed in order.
    NODES = "nodes"
    # No graph: a call for each node, as with `vxu`.
    IMMEDIATE = "immediate"


class Capability(StrEnum):
    # `Instance.verify` does an engine's own checking or compiling, so its time means something.
    VERIFY = "verify"
    # `Instance.schedule` returns while the graph runs.
    SCHEDULE = "schedule"
    # `Instance.node_seconds` can give figures.
    NODE_COUNTERS = "node_counters"


class Unsupported(Exception):
    """The engine lacks a kernel or a concept. The message is the reason for skipping."""


class Instance(ABC):
    """A graph that an engine has created, with its own images. One thread uses it at a time."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @abstractmethod
    def verify(self) -> None:
        """Verify or compile, afresh for each instance. It comes once, before any other call."""

    @abstractmethod
    def write(self, inputs: Mapping[str, Any]) -> None:
        """Copy every input in. The caller's arrays are neither changed nor kept."""

    @abstractmethod
    def process(self) -> None:
        """Run the graph once, and wait for it. Look it up after `verify`, which may rebind it to a cheaper callable."""

    @abstractmethod
    def read(self) -> dict[str, Any]:
        """A copy of every output."""

    def schedule(self) -> None:
        """Start one run, and return at once."""
        raise Unsupported("this engine cannot schedule a graph")

    def wait(self) -> None:
        """Wait for the run that was scheduled."""
        raise Unsupported("this engine cannot schedule a graph")

    def node_seconds(self) -> list[float] | None:
        """Run the graph once, and give each node's time in it; None where the engine cannot tell its nodes apart."""
        return None

    def graph_seconds(self) -> float | None:
        """The engine's own count of the whole of the run that `node_seconds` made, if it keeps one."""
        return None

    def release(self) -> None:  # noqa: B027
        """Free everything. It may be called twice, and after a failure."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Engine(ABC):
    """Making one imports no library, so `explain` and `list` work where it is not installed."""

    name: ClassVar[str]
    # The module that must be importable.
    package: ClassVar[str]
    # In each of these three, the first is the default. A library without graphs has only `IMMEDIATE`.
    modes: tuple[str, ...] = ("graph", IMMEDIATE_MODE)
    devices: tuple[str, ...] = ("cpu",)
    ways: tuple[Way, ...] = tuple(Way)
    capabilities: frozenset[Capability] = frozenset()
    install_hint = 'pip install ".[vision]" in a clone of specc'

    def __init__(self, mode: str | None = None, device: str | None = None) -> None:
        self.mode, self.device = (mode or self.modes[0]).lower(), device or self.devices[0]
        if self.mode not in self.modes:
            raise ValueError(f"{self.name} has no mode {mode!r} for graphs; choose from {', '.join(self.modes)}")
        if self.device not in self.devices:
            raise FrameworkUnavailable(f"{self.name} runs on {' or '.join(self.devices)}, not on {device}")
        if self.mode == IMMEDIATE_MODE:
            self.ways = (Way.IMMEDIATE,)

    @property
    def positive_way(self) -> Way:
        return self.ways[0]

    @property
    def negative_way(self) -> Way:
        return Way.NODES if Way.NODES in self.ways else Way.IMMEDIATE

    def installed(self) -> bool:
        return importlib.util.find_spec(self.package) is not None

    def load(self) -> ModuleType:
        """Raises FrameworkUnavailable."""
        try:
            return importlib.import_module(self.package)
        except Exception as error:
            message = f"{self.name} cannot be imported ({error}); install it with: {self.install_hint}"
            raise FrameworkUnavailable(message) from error

    def environment(self, threads: int, device: str) -> dict[str, str]:
        """Thread pools are sized when their library loads, so a worker starts with these."""
        return {}

    def start(self, threads: int) -> None:
        """Take over this process for measuring, and pay the costs that only the first graph would."""
        self.load()

    def threads_in_effect(self) -> dict[str, int]:
        return {}

    def versions(self) -> dict[str, str]:
        return {self.name: str(self.load().__version__)}

    def lacks(self, graph: Graph) -> str | None:
        """Why this engine cannot run the graph, if it cannot."""
        return None

    def tolerance(self, node: Node) -> Tolerance:
        """How far this engine's node may be from the definition. By default, what OpenVX conformance allows."""
        return node.kernel.tolerance(node.parameters)

    def create(self, graph: Graph, way: Way) -> Instance:
        """Make the images and the nodes, and verify nothing. Raises Unsupported."""
        self.require(graph, way)
        return self.instantiate(graph, way)

    def require(self, graph: Graph, way: Way) -> None:
        if way not in self.ways:
            raise Unsupported(f"{self.name} has no graphs of its own: it runs one node at a time")
        if reason := self.lacks(graph):
            raise Unsupported(reason)

    @abstractmethod
    def instantiate(self, graph: Graph, way: Way) -> Instance:
        """`create`, once it is known that the engine can."""

    # For `compile_spec` and `explain`

    def function(self, graph: Graph, way: Way) -> Callable[..., list[Any]]:
        """From each input's planes, flat and in order, to new arrays for each output's. It trusts its arguments."""
        instance, lock = self.create(graph, way), threading.Lock()

        def call(*planes: Any) -> list[Any]:
            with lock:
                instance.write(by_name(graph.inputs, planes))
                instance.process()
                return flat(graph.outputs, instance.read())

        weakref.finalize(call, instance.release)
        instance.verify()
        return call

    def array_type(self) -> type:
        import numpy

        return numpy.ndarray

    def dtype_of(self, dtype: str) -> object:
        """What an array's `dtype` compares equal to."""
        return dtype

    def to_device(self, array: Any) -> Any:
        """From a NumPy array."""
        return array

    def to_host(self, array: Any) -> Any:
        return array

    def source(self, graph: Graph, way: Way) -> str | None:
        """What the engine runs, to read."""
        return None
