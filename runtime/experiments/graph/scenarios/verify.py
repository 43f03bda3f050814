"""What it costs to create and verify a graph, as it gets deeper."""

from contextlib import ExitStack
from statistics import linear_regression
from typing import TYPE_CHECKING

from specc.compiler.targets.engine import Capability, Unsupported
from specc.compiler.targets.openvx import OpenVxEngine
from specc.compiler.vision.graph import Graph

from ....measure.memory import return_freed_pages
from ....measure.timer import WarmSampler, time_calls
from ....results.model import Metric, Point
from ..variants import Call, Readings, Trial, run_and_check
from .base import Figures, Scenario, Timings, duration

if TYPE_CHECKING:
    from ..stage import Stage

DEFAULT_DEPTHS = (1, 4, 16, 64)
# glibc's first setting, under which images are fresh pages. From a used heap, calloc would clear them during verify.
NEW_PROCESS_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(128 * 1024)}


def _depths(point: Point) -> list[int]:
    return [int(depth) for depth in str(point["depths"]).split(",")]


class _Verifier:
    """Each sample creates the graph afresh and times its verify. Then come its first run and its steady ones."""

    def __init__(self, stage: "Stage", graph: Graph) -> None:
        self._stage, self._graph = stage, graph
        self._cleanup = stage.cleanup.enter_context(ExitStack())
        self._create_seconds = 0.0
        stage.engine.require(graph, stage.engine.positive_way)
        stage.answers(graph)

    def trial(self) -> Trial:
        trial = Trial(self._arrange, self._check, after=self._after, single_use=True)
        trial.record.kernels = [node.kernel.name for node in self._graph.nodes]
        return trial

    def _arrange(self) -> Call:
        if isinstance(engine := self._stage.engine, OpenVxEngine):
            # AMD's library keeps a released graph's images for as long as their context.
            engine.close()
            engine.context()
        return_freed_pages()
        self._create_seconds = time_calls(self._create, 1)
        return self._fresh.instance.verify

    def _create(self) -> None:
        self._fresh = self._stage.load(graph=self._graph, cleanup=self._cleanup)

    def _check(self, trial: Trial) -> float:
        with self._cleanup:
            self._fresh.fill()
            return run_and_check(self._fresh, trial.name)

    def _after(self) -> Readings:
        instance, answers = self._fresh.instance, self._fresh.answers
        with self._cleanup:
            self._fresh.fill()
            first = time_calls(instance.process, 1)
            steady = WarmSampler().sample(instance.process)
            answers.require(instance.read(), answers.timed, f"a fresh graph of {len(self._graph.nodes)} nodes")
        return {"create": self._create_seconds, "first_process": first, "steady_process": steady}


def _variants(stage: "Stage") -> dict[str, Trial]:
    stage.require(Capability.VERIFY, "verify step")
    variants = {}
    for depth in _depths(stage.point):
        try:
            chain = stage.graph.chained(depth)
        except ValueError as reason:
            raise Unsupported(str(reason)) from None
        variants[f"n{depth}_verify"] = _Verifier(stage, chain).trial()
    return variants


def _read(times: Timings) -> Figures:
    depths = _depths(times.point)
    for depth in depths:
        phases = times.readings(f"n{depth}_verify")
        yield duration(f"n{depth}_create_ms", phases["create"])
        yield duration(f"n{depth}_verify_ms", times[f"n{depth}_verify"])
        yield duration(f"n{depth}_first_process_ms", phases["first_process"])
        yield duration(f"n{depth}_steady_process_ms", phases["steady_process"])
    if len(depths) > 1:
        nodes = [len(times.variants[f"n{depth}_verify"].kernels) for depth in depths]
        slope, intercept = linear_regression(nodes, [times[f"n{depth}_verify"] for depth in depths])
        yield Metric("verify_per_node_ms", slope * 1e3, "ms/node", False)
        yield duration("verify_intercept_ms", intercept)
    else:
        yield "no verify_per_node_ms or verify_intercept_ms: a line takes at least two depths"
    deepest = times.readings(f"n{max(depths)}_verify")
    overhead = deepest["first_process"] - deepest["steady_process"]
    yield duration("first_process_overhead_ms", max(0.0, overhead))


VERIFY_CHAIN = Scenario(
    "verify_chain", "framework_compile", "creating, verifying and first running chains of a graph", _variants, _read
)
