"""`specc explain` for a graph: its nodes, what is fused, and what the engine runs."""

import time
from dataclasses import dataclass
from typing import Any

from ..targets.engine import Engine
from .graph import Graph, Node, Value
from .lowering import lower
from .planes import Reduction, Stage
from .terms import walk


@dataclass(frozen=True)
class GraphExplanation:
    name: str
    graph: Graph
    engine: str
    # The arithmetic of all nodes, which is the same however they are run.
    operations: int
    positive_source: str | None
    negative_source: str | None
    # Why the engine would skip the graph.
    lacks: str | None
    plan_seconds: float

    def as_json(self) -> dict[str, Any]:
        graph = self.graph
        shared = {"flops": self.operations, "kernels": [node.kernel.name for node in graph.nodes]}
        return {
            "plan_seconds": self.plan_seconds,
            "positive": shared | {"source": self.positive_source or self._program()},
            "negative": shared | {"source": self.negative_source or self._program()},
            "values": [self._value_json(value) for value in (*graph.inputs, *graph.intermediates, *graph.outputs)],
            "skipped": self.lacks,
        }

    def as_text(self) -> str:
        graph = self.graph
        inputs = ", ".join(f"{value.name}: {value.type}" for value in graph.inputs)
        rows = [("node", "result", "valid rows, columns", "")]
        for node in graph.nodes:
            types = ", ".join(dict.fromkeys(str(value.type) for value in node.outputs))
            roles = ", ".join(dict.fromkeys(map(self._role, node.outputs)))
            rows.append((_statement(node), types, _valid(node.outputs[0]), roles))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [f"{self.name} ({inputs}; border {graph.border.mode}; {self.engine})", ""]
        lines += ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines += ["", f"  {self.operations:.3g} operations; planned in {self.plan_seconds * 1000:.0f} ms"]
        if self.lacks:
            lines += ["", f"{self.engine} skips this graph: {self.lacks}"]
        elif self.positive_source:
            lines += ["", f"# What {self.engine} runs", self.positive_source]
        return "\n".join(lines).rstrip()

    def _program(self) -> str:
        return "\n".join(map(_statement, self.graph.nodes))

    def _role(self, value: Value) -> str:
        return "input" if value in self.graph.inputs else "output" if value in self.graph.outputs else "virtual"

    def _value_json(self, value: Value) -> dict[str, Any]:
        shapes = [list(layout.shape) for layout in value.type.layouts]
        described = {"name": value.name, "role": self._role(value), "format": value.type.format, "shapes": shapes}
        return described | {"valid": [vars(region) for region in value.valid]}


def _statement(node: Node) -> str:
    declared = node.kernel.parameters
    keywords = [f"{name}={value!r}" for name, value in node.parameters.items() if value != declared[name].default]
    arguments = ", ".join([*(value.name for value in node.inputs), *keywords])
    return f"{', '.join(value.name for value in node.outputs)} = {node.kernel.name}({arguments})"


def _valid(value: Value) -> str:
    region = value.valid[0]
    return "none" if region.empty else f"{region.top}:{region.bottom}, {region.left}:{region.right}"


def explain_graph(name: str, graph: Graph, engine: Engine) -> GraphExplanation:
    """This imports no engine's library, so none need be installed."""
    start = time.perf_counter()
    operations = sum(
        step.extents[0] * step.extents[1] * sum(bool(term.operands) for term in walk(step.terms))
        for step in lower(graph).steps
        if isinstance(step, Stage | Reduction)
    )
    positive = engine.source(graph, engine.positive_way)
    seconds = time.perf_counter() - start
    negative = engine.source(graph, engine.negative_way)
    lacks = engine.lacks(graph) if engine.installed() else None
    return GraphExplanation(name, graph, engine.name, operations, positive, negative, lacks, seconds)
