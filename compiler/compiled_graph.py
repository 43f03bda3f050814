"""Graph specs: checking one, and compiling it to callables that check their arguments."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from specc.schema import GraphSpec, Resolution, SpecSource, read_spec_as

from .arguments import OperandError, by_declared_name
from .targets.engine import Engine, Way
from .vision.checker import build_graph, graph_faults
from .vision.datatypes import Layout
from .vision.graph import Graph, Value, by_name


def check_graph(source: SpecSource, resolutions: Sequence[Resolution] = ()) -> GraphSpec:
    """Raises one SpecError with every fault, at these resolutions or else at the spec's own."""
    return read_spec_as(source, GraphSpec).whole(lambda spec: graph_faults(spec, resolutions or spec.resolutions))


def asked_resolutions(sizes: Mapping[str, int] | None) -> list[Resolution]:
    if sizes and sizes.keys() != {"width", "height"}:
        raise ValueError(f"a graph's sizes are width and height, both of them, not {', '.join(sizes)}")
    return [Resolution(**sizes)] if sizes else []


def graph_at(source: SpecSource | GraphSpec, sizes: Mapping[str, int] | None = None) -> Graph:
    """At `width` and `height`; by default, at the spec's first resolution."""
    asked = asked_resolutions(sizes)
    spec = source if isinstance(source, GraphSpec) else check_graph(source, asked)
    return build_graph(spec, (asked or spec.resolutions)[0])


class GraphFunction:
    """Takes the inputs by name or in order. One output is bare, and several are a tuple.

    An image with several planes is a tuple of arrays. `unchecked` takes and gives planes, flat, and trusts them.
    """

    def __init__(self, graph: Graph, engine: Engine, way: Way) -> None:
        self.unchecked = engine.function(graph, way)
        self.kernels = [node.kernel.name for node in graph.nodes]
        self._graph, self._engine, self._way = graph, engine, way
        self._layouts = {value.name: value.type.layouts for value in graph.inputs}

    @property
    def source(self) -> str | None:
        return self._engine.source(self._graph, self._way)

    def __call__(self, /, *ordered: Any, **named: Any) -> Any:
        if ordered or named.keys() != self._layouts.keys():
            named = by_declared_name(self._layouts, ordered, named, "input")
        planes = [plane for value in self._graph.inputs for plane in self._planes(value, named)]
        outputs = tuple(by_name(self._graph.outputs, self.unchecked(*planes)).values())
        return outputs if len(outputs) > 1 else outputs[0]

    def _planes(self, value: Value, given: Mapping[str, Any]) -> list[Any]:
        name, layouts = value.name, self._layouts[value.name]
        if name not in given:
            raise OperandError(f"input {name} ({value.type}) is missing")
        data = given[name]
        if not value.type.is_tuple:
            return [self._accepted(f"input {name}", layouts[0], data)]
        if not isinstance(data, tuple | list) or len(data) != len(layouts):
            raise OperandError(f"input {name} ({value.type}) must be a tuple of {len(layouts)} arrays, one a plane")
        return [self._accepted(f"plane {at} of input {name}", each, data[at]) for at, each in enumerate(layouts)]

    def _accepted(self, label: str, layout: Layout, array: Any) -> Any:
        import numpy

        engine, on_host = self._engine, isinstance(array, numpy.ndarray)
        if not on_host and not isinstance(array, engine.array_type()):
            raise OperandError(f"{label} must be an array, not {type(array).__name__}")
        if tuple(array.shape) != layout.shape:
            raise OperandError(f"{label} must have shape {layout.shape}, not {tuple(array.shape)}")
        if layout.is_binary and on_host and array.dtype == bool:
            array = array.astype(layout.dtype)
        if array.dtype != (layout.dtype if on_host else engine.dtype_of(layout.dtype)):
            raise OperandError(f"{label} must have dtype {layout.dtype}, not {array.dtype}")
        if type(array) is not numpy.ndarray and on_host and isinstance(array, numpy.ma.MaskedArray):
            raise OperandError(f"{label} is a masked array, and a graph has no masks")
        if layout.is_binary and array.max() > 1:
            raise OperandError(f"{label} is U1, so it must hold only 0 and 1, not {int(array.max())}")
        return engine.to_device(numpy.asarray(array)) if on_host else array


class CompiledGraph:
    """Each callable is built when it is first asked for."""

    def __init__(self, graph: Graph, engine: Engine) -> None:
        engine.load()
        engine.require(graph, engine.positive_way)
        self.graph, self.engine = graph, engine

    @cached_property
    def positive(self) -> GraphFunction:
        """The whole graph, fused where the engine can."""
        return GraphFunction(self.graph, self.engine, self.engine.positive_way)

    @cached_property
    def negative(self) -> GraphFunction:
        """The same nodes, one at a time."""
        return GraphFunction(self.graph, self.engine, self.engine.negative_way)

    @property
    def written(self) -> GraphFunction:
        """A graph is handed to its engine as it is written."""
        return self.positive
