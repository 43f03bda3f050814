"""Judges an engine's outputs by the exact ones."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, product
from typing import Any

import numpy as np

from ..targets.engine import Way
from ..targets.engines import get_engine
from .catalogue import Evidence, Tolerance
from .datatypes import Distribution, Layout, Region
from .envelope import envelope, scaled
from .graph import Graph, Node, Value, by_name, flat, pruned
from .items import Items
from .ranges import Range

# Where the tolerance alone proves nothing, the error may vary by this share of what the output itself does.
_MOST_UNEXPLAINED = 0.5
# Outliers lie scattered, or along an edge. A square of them with this side is work that was left out.
_PATCH = 4
# A blank or a shifted image is wrong wherever neighbours differ. Where few do, outliers may be this share of those.
_MOST_STEPS_WRONG = 0.25


@dataclass(frozen=True)
class Comparison:
    ok: bool
    message: str | None = None
    # The largest difference, in levels.
    error: float = 0.0
    # How many values were compared.
    compared: int = 0
    # It is within every tolerance, but those are too wide here to show that it is right.
    undecided: bool = False
    # How an output that passes still departs from the specification.
    findings: tuple[str, ...] = ()
    # How many values lie outside their tolerance, where that is the fault.
    strays: int = 0


def conformance(node: Node) -> Tolerance:
    return node.kernel.tolerance(node.parameters)


class Reference:
    """The exact outputs of a graph for these inputs, which must not change afterwards."""

    def __init__(self, graph: Graph, inputs: Mapping[str, Any]) -> None:
        self.graph, self.inputs = graph, inputs
        self._envelopes: dict[tuple[Tolerance, ...], list[Range]] = {}

    @cached_property
    def outputs(self) -> dict[str, Any]:
        function = get_engine("numpy").function(self.graph, Way.IMMEDIATE)
        return by_name(self.graph.outputs, function(*flat(self.graph.inputs, self.inputs)))

    @cached_property
    def _origins(self) -> dict[Value, Value]:
        """The list that a value is a copy of, or else itself. Two runs may order a list differently."""
        origins = {value: value for value in self.graph.inputs}
        for node in self.graph.nodes:
            origins.update(zip(node.outputs, node.outputs, strict=True))
            if node.kernel.hands_on and isinstance(node.outputs[0].type, Items):
                source = node.inputs[node.kernel.hands_on(partial(self._exact_input, node))]
                origins[node.outputs[0]] = origins[source]
        return origins

    def _exact_input(self, node: Node, index: int) -> Any:
        graph, value = self.graph, node.inputs[index]
        if value in graph.inputs:
            return self.inputs[value.name]
        return Reference(pruned(graph.inputs, graph.nodes, [value], graph.border), self.inputs).outputs[value.name]

    def compare(self, outputs: Mapping[str, Any], tolerance: Callable[[Node], Tolerance] = conformance) -> Comparison:
        """Within each output's valid region. Comparing nothing is a failure."""
        closest = self._compare(outputs, tolerance)
        if closest.ok:
            return closest
        for graph in _readings(self.graph, tolerance):
            if (other := Reference(graph, self.inputs)._compare(outputs, tolerance)).ok:
                found = (dict(tolerance(node).findings).get(node.parameters.get("reading")) for node in graph.nodes)
                return replace(other, findings=tuple(dict.fromkeys(filter(None, found))))
            if 0 < 2 * other.strays < closest.strays and other.compared >= closest.compared:
                closest = other
        return closest

    def compare_nodes(self, values: Mapping[str, Any], tolerance: Callable[[Node], Tolerance]) -> Comparison:
        """Each node given the engine's own inputs to it, as in conformance. `values` holds the intermediates too."""
        data, passed = {**self.inputs, **values}, []
        for node in self.graph.nodes:
            if not (comparison := Reference(self.graph.single(node), data).compare(data, tolerance)).ok:
                return comparison
            passed.append(comparison)
        findings = tuple(dict.fromkeys(text for each in passed for text in each.findings))
        return Comparison(True, None, max(each.error for each in passed), passed[-1].compared, findings=findings)

    def _compare(self, outputs: Mapping[str, Any], tolerance: Callable[[Node], Tolerance]) -> Comparison:
        graph, error, compared = self.graph, 0.0, 0
        cause: str | None
        for value in graph.outputs:
            if value.name not in outputs or len(value.type.split(outputs[value.name])) != len(value.valid):
                return Comparison(False, f"the output {value.name} is missing, or lacks a plane")
        planes = [
            (value.name, *each) for value in graph.outputs for each in zip(value.type.layouts, value.valid, strict=True)
        ]
        own = {
            value: judge
            for node in graph.nodes
            for value, judge in zip(node.outputs, tolerance(node).judges, strict=False)
        }
        judges = {value.name: judge for value in graph.outputs if (judge := own.get(self._origins[value]))}
        arrays = zip(planes, flat(graph.outputs, outputs), flat(graph.outputs, self.outputs), strict=True)
        for index, ((name, layout, region), array, exact) in enumerate(arrays):
            if array.shape != layout.shape or array.dtype != layout.dtype:
                return Comparison(False, f"{name} is {array.dtype} {array.shape}, not {layout.dtype} {layout.shape}")
            if region.empty:
                return Comparison(False, f"{name} has no valid pixel at this size: use larger images, or set `border`")
            found, wanted = _within(array, layout, region), _within(exact, layout, region)
            compared += found.size
            if name in judges or np.array_equal(found, wanted):
                continue
            node, made = next((node, each) for node in graph.nodes for each in node.outputs if each.name == name)
            # A bin's interval holds almost any count, so a difference is left to the check by nodes.
            ends = (exact, exact) if isinstance(made.type, Distribution) else self._envelope(tolerance)[index]
            low, high = (_within(end, layout, region) for end in ends)
            difference = _difference(found, wanted, low > high)
            error = max(error, float(np.abs(difference).max()))
            wrong = ~np.where(low > high, (found >= low) | (found <= high), (found >= low) & (found <= high))
            wrong &= found != wanted
            if (strays := int(wrong.sum())) and not _are_outliers(wrong, wanted, scaled(tolerance(node), node)):
                cause = _first_stray(wrong, found, wanted, low, high, region)
                return Comparison(False, f"{name} {cause}", error, compared, strays=strays)
            if candidates := self._nudged(made, node, outputs, tolerance):
                misses = [np.abs(found.astype(np.int32) - _within(each, layout, region)) for each in candidates]
                if np.min(misses, 0).max() > (0 if layout.is_binary else tolerance(node).levels):
                    return Comparison(False, f"{name} has values that are in no pixel nearby", error, compared)
            elif cause := _unproven(difference, wanted, low, high):
                return Comparison(False, f"{name} {cause}", error, compared, undecided=True)
        firsts: dict[Value, str] = {}
        for value in graph.outputs:
            first = firsts.setdefault(self._origins[value], value.name)
            if first != value.name and not all(map(np.array_equal, outputs[first], outputs[value.name])):
                return Comparison(False, f"{value.name} differs from {first}, the same list", error, compared)
            if value.name in judges and (cause := judges[value.name](self._evidence(value, outputs, tolerance))):
                return Comparison(False, f"{value.name} {cause}", error, compared)
        return Comparison(True, None, error, compared)

    def _nudged(
        self, value: Value, node: Node, outputs: Mapping[str, Any], tolerance: Callable[[Node], Tolerance]
    ) -> list[Any]:
        """The images that each pixel must be from. The envelope alone would also allow what lies between them."""
        if not tolerance(node).nudges or "reading" not in node.parameters:
            return []
        evidence = self._evidence(value, outputs, tolerance)
        return [evidence.recomputed(nudge=each) for each in tolerance(node).nudges if evidence.has_exact_inputs]

    def _evidence(self, value: Value, outputs: Mapping[str, Any], tolerance: Callable[[Node], Tolerance]) -> Evidence:
        graph, origin = self.graph, self._origins[value]
        *before, node = pruned(graph.inputs, graph.nodes, [origin], graph.border).nodes

        def recomputed(**changes: Any) -> Any:
            changed = Node.make(node.kernel, node.inputs, {**node.parameters, **changes}, graph.border, "#changed")
            output = changed.outputs[node.outputs.index(origin)]
            return Reference(Graph(graph.inputs, (*before, changed), (output,), graph.border), self.inputs).outputs[
                output.name
            ]

        is_exact = all(tolerance(each) == Tolerance() for each in before)
        found, wanted = outputs[value.name], self.outputs[value.name]
        source, given = node.inputs[0].valid[0], partial(self._exact_input, node, 0)
        first = next((outputs[each.name] for each in graph.outputs if self._origins[each] is node.outputs[0]), None)
        return Evidence(found, wanted, value.valid[0], is_exact, recomputed, node.parameters, source, given, first)

    def _envelope(self, tolerance: Callable[[Node], Tolerance]) -> list[Range]:
        key = tuple(map(tolerance, self.graph.nodes))
        if key not in self._envelopes:
            by_value = envelope(self.graph, self.inputs, tolerance)
            self._envelopes[key] = [interval for intervals in by_value.values() for interval in intervals]
        return self._envelopes[key]


def _readings(graph: Graph, tolerance: Callable[[Node], Tolerance]) -> Iterator[Graph]:
    """The graph in each other way that a library may read it. Nodes that offer the same choice make the same one."""
    offered = {node: tolerance(node).readings for node in graph.nodes}
    choices = list(dict.fromkeys(filter(None, offered.values())))
    for picks in islice(product(*((None, *each) for each in choices)), 1, None):
        picked = {choice: {"reading": pick} for choice, pick in zip(choices, picks, strict=True) if pick}
        nodes = (replace(node, parameters={**node.parameters, **picked.get(own, {})}) for node, own in offered.items())
        yield replace(graph, nodes=tuple(nodes))


def _within(array: Any, layout: Layout, region: Region) -> Any:
    return array.reshape(*layout.extents, layout.channels)[region.slices]


def _are_outliers(wrong: Any, wanted: Any, tolerance: Tolerance) -> bool:
    if (strays := wrong.sum()) > tolerance.outliers * wrong.size:
        return False
    steps = max((np.abs(np.diff(wanted.astype(np.int32), axis=axis)) > tolerance.levels).sum() for axis in (0, 1))
    return bool(strays <= _MOST_STEPS_WRONG * steps) and not _has_patch(wrong)


def _has_patch(wrong: Any) -> bool:
    for _ in range(_PATCH - 1):
        wrong = wrong[1:, 1:] & wrong[1:, :-1] & wrong[:-1, 1:] & wrong[:-1, :-1]
    return bool(wrong.any())


def _difference(found: Any, wanted: Any, circular: Any) -> Any:
    difference = found.astype(np.float64) - wanted
    if circular.any():
        half = 2.0 ** (8 * found.itemsize - 1)
        difference[circular] = (difference[circular] + half) % (2 * half) - half
    return difference


def _first_stray(wrong: Any, found: Any, wanted: Any, low: Any, high: Any, region: Region) -> str:
    at = np.unravel_index(wrong.argmax(), wrong.shape)
    allowed = f" ({low[at]} to {high[at]} would do)" if low[at] != high[at] else ""
    return (
        f"is wrong in {wrong.sum():,} of {wrong.size:,} values, first at row {at[0] + region.top}, "
        f"column {at[1] + region.left}: {found[at]} instead of {wanted[at]}{allowed}"
    )


def _unproven(difference: Any, wanted: Any, low: Any, high: Any) -> str | None:
    """After many inexact nodes the envelope may hold a blank image, or noise. The output must then follow the exact."""
    spread, contrast = difference.std(), wanted.std()
    if not contrast:
        # There is nothing to follow, so only the last node's own rounding is believed.
        near = wanted.size == 1 or np.percentile(np.abs(difference), 99) <= 1
        return (
            None if near else f"should be {wanted.flat[0]} everywhere, and is up to {np.abs(difference).max():g} away"
        )
    blank_fits = low.max() <= high.min()
    noise_fits = np.mean(high.astype(np.float64) - low >= float(wanted.max()) - float(wanted.min())) > 0.5
    if not (blank_fits or noise_fits) or spread <= _MOST_UNEXPLAINED * contrast:
        return None
    return (
        "cannot be told from a wrong image: its nodes' tolerances add up to more than its contrast, and it does not "
        f"follow the exact result (their difference has a deviation of {spread:.3g}, and the result of {contrast:.3g})"
    )
