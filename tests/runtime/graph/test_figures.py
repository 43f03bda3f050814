"""From samples to metrics and scores, on made-up times."""

import math

import pytest

from specc.runtime.errors import CaseFailure
from specc.runtime.experiments.graph.judge import MOST_ROUNDS, SECONDS_TO_SPEND, ScenarioJudge
from specc.runtime.experiments.graph.scenarios import SCENARIOS
from specc.runtime.results.model import About, Key, Result, Settings, VariantRecord
from specc.runtime.results.scores import suite_scores
from specc.schema import json_schema

MS = 1e-3
SETTINGS = Settings("graph", "cpu", 2, None, "warm", None)
ON_TIME = {"early": [0], "wrong_frames": [0], "stream": [40 * MS]}


def key_of(scenario, **point):
    return Key(scenario, "graph", "halide", {"scenario": scenario, "width": 640, "height": 480, **point}, SETTINGS)


def assess(scenario, milliseconds, readings=None, nodes=None, **point):
    """Each variant has one time, or a list of them."""
    key = key_of(scenario, **point)
    samples = {name: times if isinstance(times, list) else [times] for name, times in milliseconds.items()}
    records = {
        name: VariantRecord(
            mode=name, kernels=["box3x3"] * (nodes or {}).get(name, 2), readings=(readings or {}).get(name, {})
        )
        for name in samples
    }
    rounds = [
        {name: time * MS for name, time in zip(samples, times, strict=True)}
        for times in zip(*samples.values(), strict=True)
    ]
    found = ScenarioJudge(SCENARIOS[scenario], key, records).assess(rounds, fixed_count=True)
    fields = {"metrics": found.metrics, "findings": found.findings}
    return Result(**key.key_fields(), run="", created="", fingerprint="", status="ok", about=About(""), **fields)


def values(result, *names):
    return [result.metric(name) for name in names]


def counters(graph, *nodes):
    each = {f"node{place}": [node * MS] for place, node in enumerate(nodes, 1)}
    return {**each, "graph": [graph * MS], "sum": [sum(nodes) * MS]}


def suite(immediate):
    """A runtime that runs its nodes in order, with an immediate mode that is so many times slower."""
    times = {"positive": 4, "negative": 4, "immediate": 4 * immediate}
    waits = {"positive": 4, "scheduled": 4, "sequential": 8, "concurrent": 8}
    return [
        assess("graph_dividend", {**times, "real": 4}),
        assess("graph_dividend", {**times, "real": 4}, width=1920, height=1080),
        assess("parallel_branches", times),
        assess("async_streaming", waits, dict.fromkeys(waits, ON_TIME)),
    ]


def scores(results):
    return {score.name: score.value for score in suite_scores(results)}


def test_every_scenario_of_the_schema_exists():
    assert json_schema("graph")["properties"]["scenarios"]["items"]["enum"] == list(SCENARIOS)


def test_throughput():
    result = assess("throughput", {"positive": 2, "negative": 5})
    assert values(result, "megapixels_per_sec", "fusion_speedup") == pytest.approx([153.6, 2.5])
    assert scores([result]) == {}


def test_dividends():
    times = {"positive": [2, 2, 90], "negative": [5] * 3, "immediate": [12] * 3, "real": [3] * 3}
    result = assess("graph_dividend", times, {"positive": counters(2, 1, 1.5), "negative": counters(5, 1, 4)})
    names = "graph_virtual_ms", "graph_speedup", "adjusted_graph_speedup", "virtual_dividend", "fusion_ratio"
    assert values(result, *names, "node1_box3x3_ms", "node2_box3x3_ms") == pytest.approx([2, 6, 2.5, 1.5, 1.25, 1, 4])
    assert result.findings == []


@pytest.mark.parametrize(
    ("readings", "reason"),
    [
        (counters(2, 2, 2), "every node takes as long as the whole graph"),
        (counters(2, 0.1, 5), "a node takes longer than the whole graph"),
        (counters(1e-6, 1e-6, 1e-6), "disagree with the clock"),
        ({}, "has no counters"),
    ],
)
def test_counters_that_cannot_be_true_give_no_fusion_ratio(readings, reason):
    result = assess("graph_dividend", {"positive": 2, "negative": 2}, {"positive": readings})
    assert values(result, "fusion_ratio", "node_sum_ms") == [None, None]
    assert any("fusion_ratio" in finding and reason in finding for finding in result.findings)


def test_parallel_branches():
    result = assess("parallel_branches", {"positive": 2, "negative": 3, "immediate": 12})
    names = "parallelism_speedup", "parallelism_efficiency", "adjusted_parallelism_speedup"
    assert values(result, *names) == pytest.approx([6, 1.5, 1.5])
    assert result.findings == []
    (finding,) = assess("parallel_branches", {"positive": 1, "negative": 3}).findings
    assert "more than threads can give" in finding


def test_the_verify_line_goes_by_nodes_and_medians():
    phases = {"create": [MS], "first_process": [9 * MS, 7 * MS, 8 * MS], "steady_process": [5 * MS]}
    times = {"n1_verify": [4, 40, 4], "n8_verify": [25] * 3}
    result = assess("verify_chain", times, dict.fromkeys(times, phases), {"n8_verify": 16}, depths="1,8")
    names = "n1_verify_ms", "verify_per_node_ms", "verify_intercept_ms", "first_process_overhead_ms"
    assert values(result, *names) == pytest.approx([4, 1.5, 1, 3])


def test_one_depth_gives_no_line():
    phases = dict.fromkeys(("create", "first_process", "steady_process"), (MS,))
    result = assess("verify_chain", {"n4_verify": 3}, {"n4_verify": phases}, depths="4")
    assert values(result, "n4_verify_ms", "verify_per_node_ms") == [pytest.approx(3), None]


def waits(early, wrong_frames=0):
    times = {"positive": [4] * 5, "scheduled": [5] * 5, "sequential": [8] * 5, "concurrent": [1, 1, 4, 5, 6]}
    readings = {name: {"early": [0] * 5} for name in times}
    readings["concurrent"] = {**ON_TIME, "early": early, "wrong_frames": [wrong_frames]}
    return assess("async_streaming", times, readings)


def test_waits_that_return_early_are_counted_and_earn_nothing():
    result = waits([1, 1, 0, 0, 0])
    names = "async_overhead_ratio", "concurrency_speedup", "early_waits", "sustained_fps"
    assert values(result, *names) == pytest.approx([1.25, 1.6, 2, 200])
    assert waits([0] * 5, wrong_frames=1).metric("sustained_fps") is None
    with pytest.raises(CaseFailure, match="3 of 5 concurrent runs were not done"):
        waits([1, 1, 1, 0, 0])


def test_variation_under_load():
    result = assess("determinism_under_load", {"quiet": [2, 2, 2], "loaded": [2, 4, 6]})
    assert values(result, "quiet_cv_percent", "loaded_cv_percent", "load_slowdown") == pytest.approx([0, 50, 2])


def test_overheads_leave_out_the_cost_of_calling_the_library():
    assert assess("user_kernel_overhead", {"one": 0.5, "many": 0.563}).metric(
        "user_kernel_overhead_ns"
    ) == pytest.approx(1000)
    result = assess("map_unmap", {"read": 0.001, "read_write": 0.005, "binding": 0.002})
    assert values(result, "map_unmap_read_us", "map_unmap_read_write_us") == [None, pytest.approx(3)]


def test_a_serial_runtime_scores_one_once_adjusted():
    expected = {"framework_score": 0.25 ** (1 / 6), "adjusted_framework_score": 1}
    assert scores(suite(immediate=1)) == pytest.approx(expected)


def test_a_slow_immediate_mode_raises_only_the_unadjusted_score():
    plain, slow = scores(suite(immediate=1)), scores(suite(immediate=9))
    assert slow["framework_score"] == pytest.approx(plain["framework_score"] * math.sqrt(9))
    assert slow["adjusted_framework_score"] == pytest.approx(1)


def test_a_score_says_what_it_covers():
    score, _ = suite_scores(suite(immediate=1)[1:3])
    assert score.covers == [
        "graph_dividend FHD graph_speedup",
        "graph_dividend FHD virtual_dividend",
        "parallel_branches VGA parallelism_efficiency",
    ]


def test_sampling_stops_when_settled_or_out_of_time():
    now, steady, noisy = [0.0], [{"positive": MS}] * 10, [{"positive": MS}, {"positive": 2 * MS}] * 5
    judge = ScenarioJudge(SCENARIOS["throughput"], key_of("throughput"), {"positive": VariantRecord()}, lambda: now[0])
    assert judge.in_doubt(steady[:3]) == judge.in_doubt(noisy) == ["positive"]
    assert judge.in_doubt(steady) == judge.in_doubt(noisy * (MOST_ROUNDS // 10)) == []
    now[0] = SECONDS_TO_SPEND
    assert judge.in_doubt(noisy) == []
