"""Which stages are computed together, a strip of rows at a time. It follows from the graph's structure alone."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from .lowering import Steps, merge_pointwise
from .planes import Plane, Stage, Step
from .terms import walk

# Compile time grows much faster than a group does, so bounded groups keep it linear in the graph.
MAX_STAGES = 12
MAX_DEPTH = 8
MAX_TERMS = 600


@dataclass(frozen=True, eq=False)
class Group(Step):
    """Stages of one size. Only `outputs` are stored as whole planes."""

    stages: tuple[Stage, ...]
    inputs: tuple[Plane, ...]
    outputs: tuple[Plane, ...]

    @cached_property
    def halo(self) -> int:
        """How many rows above, or below, its own a strip needs."""
        rows: dict[Plane | None, int] = defaultdict(int)
        for stage in self.stages:
            rows[stage.outputs[0]] = max((rows[read.plane] + abs(read.offset[0]) for read in stage.reads), default=0)
        return max(rows.values())


def schedule(lowered: Steps) -> list[Step]:
    """Groups, with the reductions and host calls between them."""
    steps = merge_pointwise(lowered).steps
    runs: list[list[Step]] = []
    for step in steps:
        if runs and _may_join([*runs[-1], step]):
            runs[-1].append(step)
        else:
            runs.append([step])
    last_run = {plane: run for run in runs for step in run for plane in step.inputs}
    scheduled: list[Step] = []
    for run in runs:
        if stages := tuple(step for step in run if isinstance(step, Stage)):
            made = [stage.outputs[0] for stage in stages]
            inputs = dict.fromkeys(plane for stage in stages for plane in stage.inputs if plane not in made)
            kept = [plane for plane in made if plane in lowered.outputs or last_run[plane] is not run]
            scheduled.append(Group(stages, tuple(inputs), tuple(kept)))
        else:
            scheduled += run
    return scheduled


def _may_join(steps: list[Step]) -> bool:
    stages = [step for step in steps if isinstance(step, Stage)]
    if len(stages) < len(steps) or len(stages) > MAX_STAGES:
        return False
    if len({(stage.extents, len(stage.terms)) for stage in stages}) > 1:
        return False
    depths: dict[Plane | None, int] = {}
    for stage in stages:
        # A gather may read any row, so its plane must be whole first.
        if any(read.operation == "gather" and read.plane in depths for read in stage.reads):
            return False
        depths[stage.outputs[0]] = 1 + max((depths.get(plane, 0) for plane in stage.inputs), default=0)
    return max(depths.values()) <= MAX_DEPTH and sum(len(walk(stage.terms)) for stage in stages) <= MAX_TERMS
