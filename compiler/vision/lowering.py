"""From a graph's nodes to the steps that compute it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from .graph import Graph, needed_for
from .planes import Data, Plane, Reduction, Stage, Step
from .terms import Term, fold, operands_first, walk

# Compilers take more than linear time over one expression.
MAX_MERGED_TERMS = 200


@dataclass(frozen=True)
class Steps:
    inputs: tuple[Plane, ...]
    # Depth first, so that a chain's steps are neighbours. An output depends on each.
    steps: tuple[Step, ...]
    outputs: tuple[Plane, ...]
    # The value that a plane belongs to, for people to read.
    names: Mapping[Plane, str]


def lower(graph: Graph) -> Steps:
    """Ranges flow from node to node here, so a kernel is often computed in narrower types than it could be alone."""
    data = {value: Data.unknown(value.type, graph.border, value.valid) for value in graph.inputs}
    for node in graph.nodes:
        results = node.kernel.apply([data[value] for value in node.inputs], node.parameters)
        data.update(zip(node.outputs, results, strict=True))
    inputs, outputs = (
        tuple(plane for value in values for plane in data[value].planes) for values in (graph.inputs, graph.outputs)
    )
    assert len({*outputs}.difference(inputs)) == len(outputs), "a kernel must make each of its output planes"
    steps = operands_first(_makers(outputs), lambda step: _makers(step.inputs))
    names = {plane: value.name for value, each in data.items() for plane in each.planes}
    return Steps(inputs, tuple(steps), outputs, names)


def _makers(planes: Sequence[Plane]) -> list[Step]:
    return [plane.step for plane in planes if plane.step]


def merge_pointwise(lowered: Steps, apart: Collection[Step] = ()) -> Steps:
    """A stage that one other reads, and only at its own position, becomes part of that one and is never stored."""
    readers = Counter(plane for step in lowered.steps for plane in step.inputs)
    stored = set(lowered.outputs) | {plane for plane, count in readers.items() if count > 1}
    stored.update(plane for step in apart for plane in (*step.inputs, *step.outputs))
    steps: dict[Plane, Step] = {}
    for step in lowered.steps:
        if isinstance(step, Stage | Reduction) and step not in apart:
            stored.update(read.plane for read in step.reads if read.plane and not read.is_centre)
            merged: dict[Plane, Sequence[Term]] = {}
            size = len(walk(step.terms))
            for plane in step.inputs:
                if plane not in stored and isinstance(maker := steps.get(plane), Stage):
                    size += len(walk(maker.terms))
                    if size <= MAX_MERGED_TERMS:
                        merged[plane] = maker.terms
                        del steps[plane]
            step = step.with_terms(_substituted(step.terms, merged))
        steps[step.outputs[0]] = step
    # A merge takes only the channels that are read, which can leave the others' sources with no reader.
    return replace(lowered, steps=needed_for(lowered.outputs, [*steps.values()]))


def _substituted(terms: Sequence[Term], merged: Mapping[Plane, Sequence[Term]]) -> list[Term]:
    def rebuild(term: Term, operands: list[Term]) -> Term:
        if term.plane and term.plane in merged:
            return merged[term.plane][term.channel]
        return term.with_operands(operands)

    return fold(terms, rebuild)
