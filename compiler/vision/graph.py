"""A checked graph at one size, and the ways to make other graphs of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .catalogue import Argument, Kernel, Parameters
from .datatypes import Border, DataType, Region
from .planes import Data, Step


@dataclass(frozen=True, eq=False)
class Value:
    # Unique in its graph. Inputs and outputs have the spec's names.
    name: str
    type: DataType
    # For each plane, the pixels that the specification defines.
    valid: tuple[Region, ...]

    @classmethod
    def of(cls, name: str, data: Data) -> "Value":
        return cls(name, data.type, tuple(plane.valid for plane in data.planes))

    @property
    def is_all_valid(self) -> bool:
        planes = zip(self.valid, self.type.layouts, strict=True)
        return all(region == Region(0, 0, *layout.extents[::-1]) for region, layout in planes)


@dataclass(frozen=True, eq=False)
class Node:
    kernel: Kernel
    inputs: tuple[Value, ...]
    # All of the kernel's parameters, with the defaults filled in.
    parameters: Parameters
    outputs: tuple[Value, ...]

    @classmethod
    def make(cls, kernel: Kernel, inputs: Sequence[Value], parameters: Parameters, border: Border, stem: str) -> "Node":
        """Infers the outputs. Raises Misuse."""
        results = kernel.apply([Data.unknown(each.type, border, each.valid) for each in inputs], parameters)
        names = [f"{stem}.{index}" for index in range(len(results))] if len(results) > 1 else [stem]
        return cls(kernel, tuple(inputs), parameters, tuple(map(Value.of, names, results)))

    def value_for(self, argument: Argument) -> Value | None:
        """None for a parameter, and for an optional input that the node does without."""
        if argument.role != "input":
            return dict(enumerate(self.outputs)).get(argument.index) if argument.role == "output" else None
        given = dict(zip(self.kernel.inputs_given(len(self.inputs)), self.inputs, strict=True))
        return given.get(list(self.kernel.inputs)[argument.index])

    def alone(self, border: Border) -> "Graph":
        return Graph(tuple(dict.fromkeys(self.inputs)), (self,), self.outputs, border)


@dataclass(frozen=True, eq=False)
class Graph:
    inputs: tuple[Value, ...]
    # Each comes after the nodes that it reads, and an output depends on it.
    nodes: tuple[Node, ...]
    # Distinct, and each made by a node.
    outputs: tuple[Value, ...]
    border: Border

    @property
    def intermediates(self) -> tuple[Value, ...]:
        """The virtual images: what nodes make that is no output."""
        return tuple(value for node in self.nodes for value in node.outputs if value not in self.outputs)

    def single(self, node: Node) -> "Graph":
        """One node as a graph of its own. It shares its values with this one."""
        return node.alone(self.border)

    def exposed(self) -> "Graph":
        """With the intermediates as further outputs."""
        return replace(self, outputs=self.outputs + self.intermediates)

    def chained(self, depth: int) -> "Graph":
        """`depth` copies in a row, the first output of each being the first input of the next. Raises ValueError."""
        source, result = self.inputs[0], self.outputs[0]
        if source.type != result.type:
            raise ValueError(
                f"the graph cannot be chained: its first input, {source.name}, is {source.type}, "
                f"and its first output, {result.name}, is {result.type}"
            )
        nodes: list[Node] = []
        outputs: tuple[Value, ...] = (source,)
        for copy in range(depth):
            outputs = self._copy_into(nodes, {source: outputs[0]}, copy)
        return pruned(self.inputs, nodes, outputs, self.border)

    def branched(self, branches: int) -> "Graph":
        """That many independent copies on the same inputs, with the outputs of them all."""
        nodes: list[Node] = []
        outputs = [value for copy in range(branches) for value in self._copy_into(nodes, {}, copy)]
        return Graph(self.inputs, tuple(nodes), tuple(outputs), self.border)

    def renamed(self, names: Mapping[Value, str]) -> "Graph":
        new = {value: replace(value, name=name) for value, name in names.items()}

        def each(values: Sequence[Value]) -> tuple[Value, ...]:
            return tuple(new.get(value, value) for value in values)

        nodes = tuple(replace(node, inputs=each(node.inputs), outputs=each(node.outputs)) for node in self.nodes)
        return Graph(each(self.inputs), nodes, each(self.outputs), self.border)

    def _copy_into(self, nodes: list[Node], bound: dict[Value, Value], copy: int) -> tuple[Value, ...]:
        for node in self.nodes:
            inputs = [bound.get(value, value) for value in node.inputs]
            stem = f"{node.outputs[0].name}#{copy + 1}"
            nodes.append(Node.make(node.kernel, inputs, node.parameters, self.border, stem))
            bound.update(zip(node.outputs, nodes[-1].outputs, strict=True))
        return tuple(bound[value] for value in self.outputs)


Maker = TypeVar("Maker", Node, Step)


def pruned(inputs: Sequence[Value], nodes: Sequence[Node], outputs: Sequence[Value], border: Border) -> Graph:
    """Without the nodes that no output depends on, which one engine would run and another would not."""
    return Graph(tuple(inputs), needed_for(outputs, nodes), tuple(outputs), border)


def needed_for(outputs: Iterable[object], makers: Sequence[Maker]) -> tuple[Maker, ...]:
    """The nodes or steps that the outputs depend on, in their order."""
    needed, kept = set(outputs), []
    for maker in reversed(makers):
        if needed.intersection(maker.outputs):
            needed.update(maker.inputs)
            kept.append(maker)
    return tuple(reversed(kept))


def flat(values: Iterable[Value], data: Mapping[str, Any]) -> list[Any]:
    """The arrays of every plane of the values, in order."""
    return [array for value in values for array in value.type.split(data[value.name])]


def by_name(values: Iterable[Value], arrays: Iterable[Any]) -> dict[str, Any]:
    """The reverse of `flat`."""
    remaining = iter(arrays)
    return {value.name: value.type.join([next(remaining) for _ in value.valid]) for value in values}
