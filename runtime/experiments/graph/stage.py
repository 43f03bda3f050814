"""In a worker: what a scenario sets its variants up with, and the check of every graph that is timed."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

import numpy as np

from specc.compiler.targets.engine import Capability, Engine, Instance, Unsupported, Way
from specc.compiler.targets.openvx import OpenVxEngine
from specc.compiler.targets.openvx.library import CallFailed
from specc.compiler.vision.catalogue import EXACT
from specc.compiler.vision.comparison import Comparison, Reference
from specc.compiler.vision.graph import Graph, flat
from specc.schema.graph import InputSpec

from ...errors import CaseFailure, Status
from ...results.model import Point
from .inputs import paint_inputs

_UNTESTED = "new input gives the same output, so the check cannot show that the graph is computed"


def _is_same(array: Any, other: Any) -> bool:
    return bool(array.dtype == other.dtype and np.array_equal(array, other))


class Answers:
    """Two sets of inputs with their exact outputs: the one that is timed, and a new one to follow it."""

    def __init__(self, graph: Graph, engine: Engine, seed: int, declared: Mapping[str, InputSpec]) -> None:
        for value in graph.outputs:
            if any(region.empty for region in value.valid):
                raise Unsupported(
                    f"{value.name} has no valid pixel to check at this size: use larger images, or a `border`"
                )
        self._graph, self._engine, self._seed, self._declared = graph, engine, seed, declared
        # What a reader should know about the outputs that passed.
        self.findings: set[str] = set()
        self._accepted: dict[Reference, tuple[list[Any], Comparison]] = {}

    @cached_property
    def timed(self) -> Reference:
        return Reference(self._graph, paint_inputs(self._graph, self._declared, self._seed, 0))

    @cached_property
    def new(self) -> Reference:
        return Reference(self._graph, paint_inputs(self._graph, self._declared, self._seed, 1))

    def compare(self, outputs: Mapping[str, Any], reference: Reference) -> Comparison:
        """Outputs that repeat the last good ones need no second look, so every sample can afford a check."""
        planes = flat(self._graph.outputs, outputs)
        if (known := self._accepted.get(reference)) and all(map(_is_same, planes, known[0])):
            return known[1]
        comparison = reference.compare(outputs, self._engine.tolerance)
        if not comparison.ok and (by_nodes := self._compare_nodes(outputs, reference)) and by_nodes.ok:
            comparison = by_nodes
        if comparison.ok:
            self._accepted[reference] = planes, comparison
            self.findings.update(comparison.findings)
            if reference is self.new and all(map(_is_same, planes, flat(self._graph.outputs, self.timed.outputs))):
                self.findings.add(_UNTESTED)
        return comparison

    def _compare_nodes(self, outputs: Mapping[str, Any], reference: Reference) -> Comparison | None:
        """A later node can turn a conformant difference into any other, so a second graph shows what it was given."""
        graph, engine = self._graph, self._engine
        if all(engine.tolerance(node) == EXACT for node in graph.nodes[:-1]):
            return None
        with suppress(Unsupported, CallFailed), engine.create(graph.exposed(), engine.positive_way) as instance:
            instance.verify()
            instance.write(reference.inputs)
            instance.process()
            return reference.compare_nodes({**instance.read(), **outputs}, engine.tolerance)
        return None

    def require(self, outputs: Mapping[str, Any], reference: Reference, subject: str) -> float:
        """The largest difference, in levels. Raises CaseFailure."""
        comparison = self.compare(outputs, reference)
        if not comparison.ok:
            when = "its first run" if reference is self.timed else "a run on new input"
            status: Status = "error" if comparison.undecided else "wrong"
            raise CaseFailure(status, f"{subject}, after {when}: {comparison.message}")
        return comparison.error


class Loaded:
    """An instance that is verified, and given the timed inputs, when first needed. So the time limit covers that."""

    def __init__(self, instance: Instance, way: Way, answers: Answers) -> None:
        self.instance, self.way, self.answers = instance, way, answers
        self._is_ready = False

    def ready(self) -> Instance:
        if not self._is_ready:
            self.instance.verify()
            self.fill()
        return self.instance

    def fill(self) -> None:
        self.instance.write(self.answers.timed.inputs)
        self._is_ready = True


class Stage:
    def __init__(
        self,
        engine: Engine,
        graph: Graph,
        point: Point,
        seed: int,
        cleanup: ExitStack,
        declared: Mapping[str, InputSpec],
    ) -> None:
        self.engine, self.graph, self.point, self.seed, self.cleanup = engine, graph, point, seed, cleanup
        self._declared = declared
        # Sentences on the metrics that this engine cannot give.
        self.skipped: list[str] = []
        self._answers: dict[Graph, Answers] = {}

    def answers(self, graph: Graph) -> Answers:
        if graph not in self._answers:
            self._answers[graph] = Answers(graph, self.engine, self.seed, self._declared)
        return self._answers[graph]

    def load(self, way: Way | None = None, graph: Graph | None = None, cleanup: ExitStack | None = None) -> Loaded:
        """By default the spec's graph, in the engine's best way, until the case ends. Raises Unsupported."""
        way, graph = way or self.engine.positive_way, graph or self.graph
        answers = self.answers(graph)
        return Loaded((cleanup or self.cleanup).enter_context(self.engine.create(graph, way)), way, answers)

    def attempt(self, metrics: str, set_up: Callable[[], object]) -> None:
        """If the engine cannot do this part, the case goes on without these metrics."""
        try:
            set_up()
        except Unsupported as reason:
            self.skipped.append(f"no {metrics}: {reason}")

    def require(self, capability: Capability, concept: str) -> None:
        if capability not in self.engine.capabilities:
            raise Unsupported(f"{self.engine.name} has no {concept}")

    def vendor(self, concept: str) -> OpenVxEngine:
        if not isinstance(self.engine, OpenVxEngine):
            raise Unsupported(f"{self.engine.name} has no {concept}, which only an OpenVX library has")
        return self.engine
