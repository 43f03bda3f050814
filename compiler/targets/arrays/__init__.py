"""The array frameworks as engines. They share one lowering, and each gives its compiler the whole graph."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any, ClassVar

from ...programs import warm_up
from ...vision.catalogue import EXACT, Tolerance
from ...vision.datatypes import Border
from ...vision.graph import Graph, Node
from ...vision.lowering import Steps, lower, merge_pointwise
from ...vision.planes import HostCall, Stage
from ...vision.terms import walk
from .. import get_target
from ..base import Function
from ..engine import Capability, Way
from ..hosted import Call, HostedEngine, Routine, Store, parts, planes_of, store_into
from ..modules import run_as_module
from .dialects import CupyDialect, Dialect, JaxDialect, TorchDialect
from .emitter import emit


class _ArrayRoutine(Routine):
    def __init__(self, function: Function) -> None:
        self._function = function

    def __call__(self, *planes: Any) -> Sequence[Any]:
        return list(self._function(*planes))

    def bound(self, graph: Graph, store: Store) -> Call:
        def call() -> Sequence[Any]:
            results: Sequence[Any] = self._function(*planes_of(store, graph.inputs))
            store_into(store, graph.outputs, results)
            return results

        return call


class ArrayEngine(HostedEngine):
    """Loading, devices, threads and compiling are the framework's Target's."""

    dialect: ClassVar[Dialect]
    in_place = False
    # Their compilers run at the first call, not at `verify`.
    capabilities = frozenset({Capability.NODE_COUNTERS})

    def __init__(self, mode: str | None = None, device: str | None = None) -> None:
        self._target = get_target(self.name)
        self.devices, self.install_hint = self._target.devices, self._target.install_hint
        super().__init__(mode, device)
        if self.mode == "eager":
            self.ways = (Way.IMMEDIATE,)

    def load(self) -> ModuleType:
        self._target.require_device(self.device)
        return self._target.load()

    def environment(self, threads: int, device: str) -> dict[str, str]:
        return self._target.environment(threads, device)

    def start(self, threads: int) -> None:
        self._target.start(threads, self.device, "float32")
        if self.mode in ("jit", "compile"):
            warm_up(self._target, self.mode, self.device)

    def threads_in_effect(self) -> dict[str, int]:
        # No kernel calls BLAS, so its pools do not count.
        return {self.name: self._target.threads_in_effect().get(self.name, 1)}

    def versions(self) -> dict[str, str]:
        return self._target.versions()

    def lacks(self, graph: Graph) -> str | None:
        if self.mode in ("jit", "compile"):
            for node in graph.nodes:
                if any(isinstance(step, HostCall) and step.inputs for step in lower(graph.single(node)).steps):
                    return f"{node.kernel.name} has a sequential step, which {self.name}:{self.mode} cannot compile"
        return None

    def tolerance(self, node: Node) -> Tolerance:
        """A compiler may fuse a single-precision product into a sum, and a GPU may round a root differently too."""
        if self.device == "cpu" and self.mode == "eager":
            return EXACT
        steps = lower(node.alone(Border())).steps
        floats = [term for step in steps if isinstance(step, Stage) for term in walk(step.terms) if term.is_float]
        if any(self.device == "gpu" or (term.dtype, term.operation) == ("float32", "multiply") for term in floats):
            allowed = super().tolerance(node)
            return replace(allowed, levels=allowed.levels or 1)
        return EXACT

    def _lowered(self, graph: Graph) -> Steps:
        return merge_pointwise(lower(graph)) if self.dialect.fuser else lower(graph)

    def source(self, graph: Graph, way: Way) -> str:
        return "\n\n".join(dict.fromkeys(emit(self._lowered(part), self.dialect) for part in parts(graph, way)))

    def compile(self, graph: Graph) -> Routine:
        lowered = self._lowered(graph)
        source = emit(lowered, self.dialect)
        stored = {plane.layout.dtype for step in lowered.steps for plane in step.outputs}
        if any(f".{dtype}" in source or dtype in stored for dtype in ("int64", "float64")):
            self._target.use_dtype("float64")
        host = {at: self._on_host(step) for at, step in enumerate(lowered.steps) if isinstance(step, HostCall)}
        # Like source may come with other tables, and must then be another module.
        namespace = run_as_module(f"graph{id(host) if host else ''}", source)
        namespace["host"] = host
        return _ArrayRoutine(self._target.compile(namespace["graph"], self.mode))

    def _on_host(self, step: HostCall) -> Callable[..., list[Any]]:
        def call(*arrays: Any) -> list[Any]:
            return [self.to_device(result) for result in step.function(*map(self.to_host, arrays))]

        if step.inputs:
            return call
        table = call()
        return lambda: table

    def awaited(self, call: Call) -> Call:
        wait = self._target.waiter(self.device)
        return (lambda: wait(call())) if wait else call

    def array_type(self) -> type:
        return self._target.array_type()

    def dtype_of(self, dtype: str) -> object:
        return self._target.dtype_of(dtype)

    def to_device(self, array: Any) -> Any:
        return self._target.to_device(array, self.device)

    def to_host(self, array: Any) -> Any:
        return self._target.to_host(array)


class NumpyEngine(ArrayEngine):
    """The exact reference."""

    name = package = "numpy"
    modes = ("eager",)
    dialect = Dialect()


class JaxEngine(ArrayEngine):
    name = package = "jax"
    modes = ("jit", "eager")
    dialect = JaxDialect()

    def awaited(self, call: Call) -> Call:
        wait = self.load().block_until_ready
        return lambda: wait(call())


class TorchEngine(ArrayEngine):
    name = package = "torch"
    modes = ("compile", "eager")
    dialect = TorchDialect()


class CupyEngine(ArrayEngine):
    """`cupy.fuse` makes one kernel of each stencil and the pointwise nodes after it."""

    name = package = "cupy"
    modes = ("fuse",)
    dialect = CupyDialect()
