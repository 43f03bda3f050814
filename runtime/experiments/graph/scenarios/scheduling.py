"""Graphs that are scheduled, and run while the caller does something else."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from specc.compiler.targets.engine import Capability, Instance

from ....errors import CaseFailure
from ....measure.timer import time_calls
from ....results.model import Metric
from ..variants import Call, Readings, Trial, check_outputs, its_process, running, settle
from .base import Figures, Scenario, Timings, count, duration, gain, variation

if TYPE_CHECKING:
    from ..stage import Loaded, Stage

CONCURRENT_GRAPHS = 2
STREAMED_FRAMES = 8
BACKGROUND_GRAPHS = 3
_SCHEDULING = "way to schedule a graph and wait for it later"


def _in_turn(*instances: Instance) -> Call:
    def call() -> None:
        for instance in instances:
            instance.process()

    return call


def _at_once(*instances: Instance) -> Call:
    def call() -> None:
        for instance in instances:
            instance.schedule()
        for instance in instances:
            instance.wait()

    return call


class _Alternating:
    """Every sample has other input than the run before it, and is checked: a wait may return early only at times."""

    def __init__(
        self, graphs: Sequence["Loaded"], arrange: Callable[..., Call], then: Callable[[], Readings] = dict
    ) -> None:
        self._graphs, self._arrange, self._then = graphs, arrange, then
        self._is_checked = False
        self.trial = Trial(self._call, self._check, wind_down=settle, after=self._after, single_use=True, warm=graphs)

    def _call(self) -> Call:
        instances = [each.ready() for each in self._graphs]
        for each in self._graphs if self._is_checked else ():
            each.instance.write(each.answers.new.inputs)
        return self._arrange(*instances)

    def _check(self, trial: Trial) -> float:
        error = check_outputs(trial, self._graphs)
        self._is_checked = True
        return error

    def _after(self) -> Readings:
        at_once = [each.instance.read() for each in self._graphs]
        settle()
        is_early = False
        for each, outputs in zip(self._graphs, at_once, strict=True):
            if not each.answers.compare(outputs, each.answers.new).ok:
                each.answers.require(each.instance.read(), each.answers.new, self.trial.name)
                is_early = True
            each.fill()
        return {"early": int(is_early), **self._then()}


def _stream(graphs: Sequence["Loaded"]) -> Readings:
    """Frames go to the graphs in turn, each copied in and its result out while another runs."""
    answers, instances, outputs = graphs[0].answers, [each.instance for each in graphs], []
    # Each graph sees the two inputs alternately, so a stale output is a wrong one.
    frames = [(answers.timed, answers.new)[frame // len(graphs) % 2] for frame in range(STREAMED_FRAMES)]

    def call() -> None:
        for frame in range(STREAMED_FRAMES + len(instances)):
            instance = instances[frame % len(instances)]
            if frame >= len(instances):
                instance.wait()
                outputs.append(instance.read())
            if frame < STREAMED_FRAMES:
                instance.write(frames[frame].inputs)
                instance.schedule()

    seconds = time_calls(call, 1)
    settle()
    for each in graphs:
        each.fill()
    wrong = sum(not answers.compare(own, frame).ok for own, frame in zip(outputs, frames, strict=True))
    return {"wrong_frames": wrong} if wrong else {"wrong_frames": 0, "stream": seconds}


def _async_variants(stage: "Stage") -> dict[str, Trial]:
    graphs = [stage.load() for _ in range(CONCURRENT_GRAPHS)]
    # All are sampled alike, one call at a time, so that what a library leaves running is not billed to the next.
    variants = {"positive": _Alternating(graphs[:1], its_process), "sequential": _Alternating(graphs, _in_turn)}

    def add_scheduled() -> None:
        stage.require(Capability.SCHEDULE, _SCHEDULING)
        variants["scheduled"] = _Alternating(graphs[:1], _at_once)
        variants["concurrent"] = _Alternating(graphs, _at_once, partial(_stream, graphs))

    stage.attempt("async_overhead_ratio, concurrency_speedup or sustained_fps", add_scheduled)
    return {name: each.trial for name, each in variants.items()}


def _finished(times: Timings) -> tuple[Timings, list[str]]:
    """Without the samples that ended before their graphs did, which would flatter the library."""
    samples, findings = {}, []
    for name, own in times.samples.items():
        marks = zip(own, times.variants[name].readings["early"], strict=True)
        samples[name] = [seconds for seconds, is_early in marks if not is_early]
        if early := len(own) - len(samples[name]):
            finding = f"{early} of {len(own)} {name} runs were not done when their wait returned"
            if early >= len(samples[name]):
                raise CaseFailure("wrong", finding)
            findings.append(f"{finding}, and are left out of its time")
    return replace(times, samples=samples), findings


def _async(all_times: Timings) -> Figures:
    times, findings = _finished(all_times)
    yield from findings
    yield duration("sync_ms", times["positive"])
    if "scheduled" in times:
        yield duration("async_ms", times["scheduled"])
        yield Metric("async_overhead_ratio", times["scheduled"] / times["positive"], "×", False)
    yield count("graphs", CONCURRENT_GRAPHS)
    yield duration("sync_sequential_ms", times["sequential"])
    if "concurrent" in times:
        yield duration("async_concurrent_ms", times["concurrent"])
        yield gain("concurrency_speedup", times["sequential"], times["concurrent"])
        yield count("early_waits", sum(sum(record.readings["early"]) for record in times.variants.values()))
        if wrong := sum(times.variants["concurrent"].readings["wrong_frames"]):
            yield f"no sustained_fps: {wrong:.0f} streamed frames were wrong when their wait returned"
        else:
            yield Metric("sustained_fps", STREAMED_FRAMES / times.readings("concurrent")["stream"], "frames/s", True)


def _load_variants(stage: "Stage") -> dict[str, Trial]:
    stage.require(Capability.SCHEDULE, _SCHEDULING)
    watched, *others = (stage.load() for _ in range(1 + BACKGROUND_GRAPHS))

    def under_load(instance: Instance) -> Call:
        for other in [each.ready() for each in others]:
            other.schedule()
        return instance.process

    def drain() -> None:
        for each in others:
            each.instance.wait()
        settle()

    return {
        "quiet": running([watched], its_process, wind_down=settle, single_use=True),
        "loaded": running([watched], under_load, wind_down=drain, single_use=True),
    }


def _load(times: Timings) -> Figures:
    yield count("background_graphs", BACKGROUND_GRAPHS)
    for name, samples in times.samples.items():
        yield duration(f"{name}_ms", times[name])
        yield duration(f"{name}_worst_ms", max(samples))
        yield variation(f"{name}_cv_percent", samples)
    yield Metric("load_slowdown", times["loaded"] / times["quiet"], "×", False)


ASYNC_STREAMING = Scenario(
    "async_streaming",
    "framework_async",
    f"scheduling one graph, {CONCURRENT_GRAPHS} at once, and a stream of frames",
    _async_variants,
    _async,
    assured_rounds=7,
)
DETERMINISM_UNDER_LOAD = Scenario(
    "determinism_under_load",
    "framework_async",
    f"how a graph's time varies while {BACKGROUND_GRAPHS} others are scheduled",
    _load_variants,
    _load,
    rounds_to_trust=100,
    assured_rounds=12,
)
