"""What one graph gains over its nodes run one at a time."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from specc.compiler.targets.engine import Instance, Way
from specc.compiler.vision.graph import Graph

from ..variants import Readings, Trial, processing
from .base import Figures, Scenario, Timings, count, duration, gain

if TYPE_CHECKING:
    from ..stage import Stage

BRANCHES = 4
# A node that is said to take this share of its graph's time has been given the graph's.
WHOLE_GRAPH_SHARE = 0.9
# Counters this many times off the clock measure something else.
COUNTER_SLACK = 3.0
# A speed-up this far above the number of threads is not parallelism.
MERGING_EVIDENCE = 1.1


def _node_counters(instance: Instance) -> Readings:
    seconds = instance.node_seconds() or []
    counters = {f"node{place}": each for place, each in enumerate(seconds, 1)}
    whole = instance.graph_seconds() if seconds else None
    return counters if whole is None else {**counters, "graph": whole, "sum": sum(seconds)}


def _graph_and_nodes(stage: "Stage", graph: Graph, ratios: str, counted: bool) -> dict[str, Trial]:
    """`positive` is the one graph, `negative` a verified graph for each node, and `immediate` no graph at all."""
    variants = {}

    def add(name: str, way: Way) -> None:
        loaded = stage.load(way, graph)
        is_counted = counted and way in (Way.FUSED, stage.engine.negative_way)
        variants[name] = processing(loaded, partial(_node_counters, loaded.instance) if is_counted else dict)

    if Way.FUSED in stage.engine.ways:
        add("positive", Way.FUSED)
        add("negative", Way.NODES)
        stage.attempt("figures against immediate mode", partial(add, "immediate", Way.IMMEDIATE))
    else:
        add("immediate", Way.IMMEDIATE)
        stage.attempt(ratios, partial(add, "positive", Way.FUSED))
    return variants


def _dividend_variants(stage: "Stage") -> dict[str, Trial]:
    variants = _graph_and_nodes(stage, stage.graph, "graph_speedup, virtual_dividend or fusion_ratio", counted=True)
    if "positive" in variants and stage.graph.intermediates:
        stage.attempt("virtual_dividend", lambda: variants.update(real=processing(stage.load(Way.REAL))))
    elif "positive" in variants:
        stage.skipped.append("no virtual_dividend: the graph has no intermediate image")
    return variants


def _dividend(times: Timings) -> Figures:
    if "immediate" in times:
        yield duration("sum_immediate_ms", times["immediate"])
    if "positive" in times:
        virtual = times["positive"]
        yield duration("sum_nodes_ms", times["negative"])
        if "real" in times:
            yield duration("graph_real_ms", times["real"])
        yield duration("graph_virtual_ms", virtual)
        for name, baseline in (
            ("graph_speedup", "immediate"),
            ("adjusted_graph_speedup", "negative"),
            ("virtual_dividend", "real"),
        ):
            if baseline in times:
                yield gain(name, times[baseline], virtual)
    apart = "negative" if "negative" in times else "immediate"
    yield count("node_count", len(times.variants[apart].kernels))
    yield from _attribution(times, apart)
    if "positive" in times:
        yield from _fusion(times)


def _attribution(times: Timings, apart: str) -> Figures:
    nodes = [seconds for name, seconds in times.readings(apart).items() if name.startswith("node")]
    if doubt := _doubt(nodes, sum(nodes), times[apart]):
        yield f"no time for each node: {doubt}"
        return
    for place, (kernel, seconds) in enumerate(zip(times.variants[apart].kernels, nodes, strict=True), 1):
        yield duration(f"node{place}_{kernel.rstrip('_')}_ms", seconds)


def _fusion(times: Timings) -> Figures:
    counters = times.readings("positive")
    whole, total = counters.pop("graph", None), counters.pop("sum", 0.0)
    nodes = list(counters.values()) if whole else []
    doubt = _doubt(nodes, whole or 0.0, times["positive"])
    if whole and not doubt:
        yield duration("graph_perf_ms", whole)
        if len(nodes) > 1 and min(nodes) >= WHOLE_GRAPH_SHARE * whole:
            doubt = "its counters say that every node takes as long as the whole graph"
        elif max(nodes) > whole / WHOLE_GRAPH_SHARE or not min(nodes):
            doubt = "its counters say that a node takes longer than the whole graph, or no time at all"
        else:
            yield duration("node_sum_ms", total)
            yield gain("fusion_ratio", total, whole)
    if doubt:
        yield f"no node_sum_ms or fusion_ratio: {doubt}"


def _doubt(nodes: Sequence[float], counted: float, clocked: float) -> str | None:
    if not nodes:
        return "the engine has no counters for the nodes of such a graph"
    if not clocked / COUNTER_SLACK <= counted <= clocked * COUNTER_SLACK:
        return "the engine's counters disagree with the clock"
    return None


def _branch_variants(stage: "Stage") -> dict[str, Trial]:
    ratios = "parallelism_speedup or parallelism_efficiency"
    return _graph_and_nodes(stage, stage.graph.branched(BRANCHES), ratios, counted=False)


def _branches(times: Timings) -> Figures:
    yield count("branches", BRANCHES)
    if "immediate" in times:
        yield duration("serial_immediate_ms", times["immediate"])
    if "positive" in times:
        parallel = times["positive"]
        yield duration("serial_nodes_ms", times["negative"])
        yield duration("parallel_graph_ms", parallel)
        if "immediate" in times:
            yield gain("parallelism_speedup", times["immediate"], parallel)
            yield gain("parallelism_efficiency", times["immediate"] / BRANCHES, parallel)
        yield gain("adjusted_parallelism_speedup", times["negative"], parallel)
        if times["negative"] / parallel > MERGING_EVIDENCE * times.threads:
            yield "the branches gain more than threads can give: the engine shares work between them, as they are alike"


GRAPH_DIVIDEND = Scenario(
    "graph_dividend",
    "framework_dividend",
    "a graph against its kernels called one by one, and virtual against real images",
    _dividend_variants,
    _dividend,
)
PARALLEL_BRANCHES = Scenario(
    "parallel_branches",
    "framework_parallel",
    f"{BRANCHES} independent copies of a graph in one, against running them in turn",
    _branch_variants,
    _branches,
)
