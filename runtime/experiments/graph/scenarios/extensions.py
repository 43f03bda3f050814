"""Scenarios that need an extension of OpenVX."""

from typing import TYPE_CHECKING

from ....errors import CaseFailure
from ....results.model import Metric
from ..variants import Call, Trial, processing, settle
from .base import Figures, Scenario, Timings, count, duration, gain

if TYPE_CHECKING:
    from ..stage import Stage

QUEUE_DEPTH = 3
PIPELINED_FRAMES = 12


def _pipeline_variants(stage: "Stage") -> dict[str, Trial]:
    engine = stage.vendor("vx_khr_pipelining")
    from specc.compiler.targets.openvx.pipelining import Pipeline

    plain = stage.load()
    answers, slots = plain.answers, range(QUEUE_DEPTH)
    pipeline = stage.cleanup.enter_context(Pipeline(engine.context(), stage.graph, QUEUE_DEPTH))
    pipeline.verify()
    for slot in slots:
        pipeline.write_slot(slot, answers.timed.inputs)

    def arrange() -> Call:
        return lambda: pipeline.stream(PIPELINED_FRAMES)

    def check(trial: Trial) -> float:
        """Then with new input in one slot at a time, which also catches frames that swap buffers."""
        errors = [answers.require(pipeline.read_slot(slot), answers.timed, trial.name) for slot in slots]
        for changed in slots:
            pipeline.write_slot(changed, answers.new.inputs)
            trial.run_again()
            errors.append(answers.require(pipeline.read_slot(changed), answers.new, trial.name))
            pipeline.write_slot(changed, answers.timed.inputs)
        return max(errors)

    return {"positive": Trial(arrange, check, wind_down=settle), "negative": processing(plain)}


def _pipeline(times: Timings) -> Figures:
    frame = times["positive"] / PIPELINED_FRAMES
    yield count("queue_depth", QUEUE_DEPTH)
    yield Metric("sync_fps", 1 / times["negative"], "frames/s", True)
    yield Metric("pipelined_fps", 1 / frame, "frames/s", True)
    yield gain("pipelining_speedup", times["negative"], frame)


def _network_variants(stage: "Stage") -> dict[str, Trial]:
    context = stage.vendor("vx_khr_nn").context()
    import numpy as np

    from specc.compiler.targets.openvx.network import MULTIPLY_ADDS, Network

    random = np.random.default_rng(stage.seed)
    network = Network(stage.cleanup.enter_context(context.scope()), random)
    first, new = network.random_input(random), network.random_input(random)
    network.input.write(first)

    def require(values: "np.ndarray", when: str) -> None:
        found = network.output.read()
        if wrong := np.count_nonzero(found != network.expected(values)):
            raise CaseFailure("wrong", f"the network's output is wrong in {wrong:,} of {found.size:,} values {when}")

    def check(trial: Trial) -> float:
        require(first, "after its first run")
        network.input.write(new)
        trial.run_again()
        require(new, "after a run on new input")
        return 0.0

    trial = Trial(lambda: network.graph.process, check)
    trial.record.flops = 2 * MULTIPLY_ADDS
    return {"positive": trial}


def _network(times: Timings) -> Figures:
    yield duration("inference_ms", times["positive"])
    yield Metric("inferences_per_sec", 1 / times["positive"], "1/s", True)


PIPELINED_STREAMING = Scenario(
    "pipelined_streaming",
    "framework_async",
    "frames through the queues of vx_khr_pipelining, against one at a time",
    _pipeline_variants,
    _pipeline,
)
NN_GRAPH = Scenario(
    "nn_graph",
    "framework_nn",
    "a convolution, ReLU and pooling through vx_khr_nn",
    _network_variants,
    _network,
    runs_the_graph=False,
)
