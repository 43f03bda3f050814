"""Halide: virtual images are fused into vectorised strips, which the threads share out."""

import importlib.metadata
import os
from collections.abc import Iterable

from ...vision.catalogue import EXACT, Tolerance
from ...vision.graph import Graph, Node
from ...vision.lowering import Steps, lower
from ...vision.planes import Plane, Reduction, Step
from ...vision.schedule import Group, schedule
from ..engine import Capability, Way
from ..hosted import HostedEngine, Routine, parts


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class HalideEngine(HostedEngine):
    name = package = "halide"
    capabilities = frozenset(Capability)
    _threads: int | None = None

    @property
    def threads(self) -> int:
        return self._threads or int(os.environ.get("HL_NUM_THREADS") or 0) or _usable_cores()

    def environment(self, threads: int, device: str) -> dict[str, str]:
        return {"HL_NUM_THREADS": str(threads)}

    def start(self, threads: int) -> None:
        self.load()
        from .pipelines import warm_up

        # Halide reads it when it first runs in parallel.
        os.environ.update(self.environment(threads, self.device))
        self._threads = threads
        warm_up()

    def threads_in_effect(self) -> dict[str, int]:
        return {"halide": self.threads}

    def versions(self) -> dict[str, str]:
        target = self.load().get_jit_target_from_environment()
        return {"halide": importlib.metadata.version("halide"), "halide target": target.to_string()}

    def tolerance(self, node: Node) -> Tolerance:
        return EXACT

    def compile(self, graph: Graph) -> Routine:
        from .routine import HalideRoutine

        return HalideRoutine(graph, self.threads)

    def source(self, graph: Graph, way: Way) -> str:
        """The schedule. Halide is handed expressions, so there is no text to paste."""
        return "\n".join(_described(step, each) for each in map(lower, parts(graph, way)) for step in schedule(each))


def _described(step: Step, lowered: Steps) -> str:
    def listed(planes: Iterable[Plane]) -> str:
        return ", ".join(dict.fromkeys(lowered.names.get(plane, "a temporary") for plane in planes))

    if isinstance(step, Group):
        cached = listed(stage.outputs[0] for stage in step.stages if stage.outputs[0] not in step.outputs)
        how = f"in strips, keeping rows of {cached} in cache" if cached else "in strips"
    else:
        how = f"as a {step.kind}" if isinstance(step, Reduction) else "in a step of its own"
    return f"compute {listed(step.outputs)} from {listed(step.inputs) or 'nothing'} {how}"
