"""A graph as a sequence of Halide pipelines and host calls, with the planes that pass between them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import halide as hl

from ...vision.datatypes import Layout
from ...vision.graph import Graph
from ...vision.lowering import lower
from ...vision.planes import HostCall, Plane, Reduction, Step
from ...vision.schedule import Group, schedule
from ...vision.sequential import Filler
from ...vision.terms import Term, walk
from ..hosted import Call, InPlaceRoutine, allocate, in_turn
from .lookup import host_lookups, looking_up
from .pipelines import Pipeline
from .replacements import replacement


class HalideRoutine(InPlaceRoutine):
    def __init__(self, graph: Graph, threads: int) -> None:
        super().__init__(graph)
        self._lowered = lower(graph)
        self._tables: dict[Plane, Any] = {}
        self._steps: list[Step] = []
        self._pipelines: dict[Step, Pipeline] = {}
        # The groups of a long chain are often alike, and then share their code.
        compiled: dict[object, Pipeline] = {}
        for step in schedule(self._lowered, host_lookups(self._lowered, threads)):
            if isinstance(step, HostCall) and not step.inputs and set(step.outputs).isdisjoint(self._lowered.outputs):
                self._tables.update({plane: allocate(plane.layout) for plane in step.outputs})
                _call_host(step, [], [self._tables[plane] for plane in step.outputs])
                continue
            self._steps.append(step)
            if isinstance(step, Group | Reduction) or replacement(step):
                key = _structure(step) if isinstance(step, Group) else step
                if key not in compiled:
                    compiled[key] = Pipeline(step, threads)
                self._pipelines[step] = compiled[key]
        self._scratch = self._shared_scratch()

    def _shared_scratch(self) -> dict[Plane, Any]:
        """An array for each plane between two steps. One that is no longer read serves the next."""
        last_reader = {plane: step for step in self._steps for plane in step.inputs}
        scratch: dict[Plane, Any] = {}
        free: dict[Layout, list[Any]] = defaultdict(list)
        for step in self._steps:
            for plane in step.outputs:
                if plane not in self._lowered.outputs:
                    scratch[plane] = free[plane.layout].pop() if free[plane.layout] else allocate(plane.layout)
            for plane in dict.fromkeys(step.inputs):
                if plane in scratch and last_reader[plane] is step:
                    free[plane.layout].append(scratch[plane])
        return scratch

    def on(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> Call:
        planes = (*self._lowered.inputs, *self._lowered.outputs)
        arrays = self._tables | self._scratch | dict(zip(planes, (*inputs, *outputs), strict=True))
        calls: list[Call] = []
        for step in self._steps:
            if step in self._pipelines:
                buffers = ([_buffer(each, arrays[each]) for each in side] for side in (step.inputs, step.outputs))
                calls.append(partial(self._pipelines[step].run, *buffers))
                continue
            given, made = ([arrays[each] for each in side] for side in (step.inputs, step.outputs))
            calls.append(
                partial(_call_host, step, given, made) if isinstance(step, HostCall) else looking_up([*given, *made])
            )
        return in_turn(calls)


def _buffer(plane: Plane, array: Any) -> Any:
    # Halide refuses a read-only array, even as an input.
    return hl.Buffer((array if array.flags.writeable else array.copy()).reshape(plane.extents[0], -1))


def _call_host(step: HostCall, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
    if isinstance(step.function, Filler):
        step.function.fill(*inputs, *outputs)
        return
    for output, result in zip(outputs, step.function(*inputs), strict=True):
        output[...] = result


def _structure(group: Group) -> object:
    """Equal for two groups only if one's code serves the other."""
    planes = (*group.inputs, *(stage.outputs[0] for stage in group.stages))
    places: dict[Plane | Term | None, int] = {plane: index for index, plane in enumerate(planes)}
    terms = walk(term for stage in group.stages for term in stage.terms)
    places |= {term: index for index, term in enumerate(terms)}
    return (
        tuple((plane.layout, plane.border, plane in group.outputs) for plane in planes),
        tuple(tuple(map(places.get, stage.terms)) for stage in group.stages),
        tuple(
            (
                term.operation,
                term.dtype,
                (term.low, term.high),
                term.offset,
                term.channel,
                *map(places.get, (term.plane, *term.operands)),
            )
            for term in terms
        ),
    )
