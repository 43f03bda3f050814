"""Which stages are computed together, a strip of rows at a time. It follows from the graph's structure alone."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .lowering import Steps, merge_pointwise
from .planes import Plane, Stage, Step
from .terms import Term, walk

# Compile time grows much faster than a group does, so bounded groups keep it linear in the graph.
MAX_STAGES = 12
MAX_DEPTH = 8
MAX_TERMS = 600


Channel = tuple[Plane, int]


class Reach(NamedTuple):
    """How far around a strip one channel of a plane is needed."""

    # The widest offsets at which it is read.
    down: int = 0
    across: int = 0
    # The rows above and below that must be computed, for its readers' own halos too.
    halo: int = 0


@dataclass(frozen=True, eq=False)
class Group(Step):
    """Stages of one size. Only `outputs` are stored as whole planes."""

    stages: tuple[Stage, ...]
    inputs: tuple[Plane, ...]
    outputs: tuple[Plane, ...]

    @cached_property
    def reaches(self) -> dict[Channel, Reach]:
        """For what must be kept in a strip: what one stage makes for another, and inputs read at an offset."""
        reaches: dict[Channel, Reach] = {}
        for stage in reversed(self.stages):
            for channel, term in enumerate(stage.terms):
                halo = reaches.get((stage.outputs[0], channel), Reach()).halo
                for tap in walk([term]):
                    if tap.plane and tap.operation == "tap":
                        key, (down, across) = (tap.plane, tap.channel), map(abs, tap.offset)
                        reaches[key] = Reach(*map(max, reaches.get(key, Reach()), (down, across, halo + down)))
        return {key: each for key, each in reaches.items() if key[0] not in self.inputs or each.down or each.across}


def schedule(lowered: Steps, apart: Collection[Step] = ()) -> list[Step]:
    """Groups, with the reductions, the host calls and the stages that are kept `apart` between them."""
    steps = merge_pointwise(lowered, apart).steps
    runs: list[list[Step]] = []
    for step in steps:
        if runs and step not in apart and runs[-1][0] not in apart and _may_join([*runs[-1], step]):
            runs[-1].append(step)
        else:
            runs.append([step])
    last_run = {plane: run for run in runs for step in run for plane in step.inputs}
    scheduled: list[Step] = []
    for run in runs:
        if stages := tuple(step for step in run if isinstance(step, Stage) and step not in apart):
            made = [stage.outputs[0] for stage in stages]
            inputs = dict.fromkeys(plane for stage in stages for plane in stage.inputs if plane not in made)
            kept = [plane for plane in made if plane in lowered.outputs or last_run[plane] is not run]
            scheduled.append(Group(stages, tuple(inputs), tuple(kept)))
        else:
            scheduled += run
    return _with_rows_joined(scheduled, lowered)


def resamples(stage: Stage) -> bool:
    """Whether it warps a plane, or reads it at columns that follow from its own; and reads none at an offset."""

    def samples(gather: Term) -> bool:
        if is_warped(gather) and gather.operands[0].operation != "constant":
            return True
        column = walk(gather.operands[1:])
        return any(term.operation == "column" for term in column) and not any(term.plane for term in column)

    gathers = [read for read in stage.reads if read.operation == "gather"]
    return all(read.offset == (0, 0) for read in stage.reads) and any(map(samples, gathers))


def is_warped(gather: Term) -> bool:
    """Whether its place is computed in floats."""
    return any(term.is_float for term in walk(gather.operands))


def _with_rows_joined(steps: list[Step], lowered: Steps) -> list[Step]:
    """A resampled plane that one stage reads, and only along its own row, is computed with it and never stored."""
    readers = Counter([*lowered.outputs, *(plane for step in steps for plane in step.inputs)])
    alone: dict[Step, Stage] = {
        step: step.stages[0] for step in steps if isinstance(step, Group) and len(step.stages) == 1
    }
    makers = {stage.outputs[0]: step for step, stage in alone.items() if resamples(stage) and len(stage.terms) == 1}
    joined = {step: step for step in steps}
    for step, stage in alone.items():
        for plane in stage.inputs if resamples(stage) else ():
            reads = [read for read in stage.reads if read.plane is plane]
            along_row = all(read.operands and read.operands[0].operation == "row" for read in reads)
            if along_row and readers[plane] == 1 and plane in makers and joined[makers[plane]] is makers[plane]:
                maker = joined.pop(makers[plane])
                inputs = dict.fromkeys(each for each in (*maker.inputs, *stage.inputs) if each is not plane)
                joined[step] = Group((alone[maker], stage), tuple(inputs), step.outputs)
                break
    return list(joined.values())


def _may_join(steps: list[Step]) -> bool:
    stages = [step for step in steps if isinstance(step, Stage)]
    if len(stages) < len(steps) or len(stages) > MAX_STAGES:
        return False
    if len({(stage.extents, len(stage.terms)) for stage in stages}) > 1:
        return False
    if any(map(resamples, stages)):
        return all(map(resamples, stages)) and len({stage.inputs for stage in stages}) == 1
    depths: dict[Plane | None, int] = {}
    for stage in stages:
        # A gather may read any row, so its plane must be whole first.
        if any(read.operation == "gather" and read.plane in depths for read in stage.reads):
            return False
        depths[stage.outputs[0]] = 1 + max((depths.get(plane, 0) for plane in stage.inputs), default=0)
    return max(depths.values()) <= MAX_DEPTH and sum(len(walk(stage.terms)) for stage in stages) <= MAX_TERMS
