"""Halide looks a table up a byte at a time, so the host does it where that is faster."""

import importlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import halide as hl

from ...vision.datatypes import Layout
from ...vision.lowering import Steps
from ...vision.planes import Stage, Step
from ..hosted import Call
from .planes import TARGET

# The host is ten times as fast with the one and twice with the other, but has one thread and fuses with nothing.
_THREADS_BEATEN = {hl.TargetFeature.AVX512_Cannonlake: 4, hl.TargetFeature.AVX2: 1}
_MOST_THREADS = max((count for feature, count in _THREADS_BEATEN.items() if TARGET.has_feature(feature)), default=0)


def host_lookups(lowered: Steps, threads: int) -> set[Step]:
    if threads > _MOST_THREADS:
        return set()
    stages: set[Step] = {step for step in lowered.steps if isinstance(step, Stage) and _only_looks_up(step)}
    try:
        return stages if stages and importlib.import_module("numba") else set()
    except ImportError:
        return set()


def _only_looks_up(stage: Stage) -> bool:
    term, *others = stage.terms
    if others or term.operation != "gather" or not term.plane or term.plane.layout != Layout("uint8", (256,)):
        return False
    return term.operands[1].is_centre and stage.inputs[0].layout == stage.outputs[0].layout


def looking_up(arrays: Sequence[Any]) -> Call:
    """The image, the table and the output, in the order of the stage's inputs and outputs."""
    from ...host.lookup import look_up

    image, table, output = (each.reshape(-1) for each in arrays)
    return partial(look_up, table, image, output)
