"""The judgement of times, on seeded samples."""

import math

import pytest
from scipy import stats

from specc.runtime.results.compare import Side, compare_sides
from specc.runtime.results.compare.ratios import time_ratio, timings
from specc.runtime.results.model import About, Metric, VariantRecord


def contrast(before, after, **options):
    return compare_sides([Side("a", before, {}), Side("b", after, {})], **options).contrasts[0]


def outcome(before, after, **options):
    return contrast([before], [after], **options).cases[0].times[0].outcome


@pytest.mark.parametrize(
    ("factor", "spread", "expected"),
    [
        (1.3, 0.005, "regression"),
        (1.08, 0.005, "slower"),
        (1.04, 0.005, "no change"),
        (0.8, 0.005, "faster"),
        (1.0, 0.005, "no change"),
        (1.15, 0.3, "cannot tell"),
    ],
)
def test_outcomes(make, factor, spread, expected):
    assert outcome(make(spread=spread), make(1e-3 * factor, spread=spread)) == expected


@pytest.mark.parametrize(
    ("schedule", "test", "drift"), [("other", stats.ttest_ind, 0.02), ("same", stats.ttest_rel, 0)]
)
def test_intervals_are_students_on_the_workers_medians(make, schedule, test, drift):
    old, new = (timings(make(spread=0.1, where={"schedule": each}))["numba"] for each in ("same", schedule))
    expected = test(list(new.logs.values()), list(old.logs.values())).confidence_interval()
    middle, margin = sum(expected) / 2, (expected.high - expected.low) / 2
    margin = math.hypot(margin, stats.norm.ppf(0.975) * drift * math.sqrt(2))
    assert time_ratio(old, new).interval() == pytest.approx((math.exp(middle - margin), math.exp(middle + margin)))


def test_interleaved_workers_show_five_percent_through_drift(make):
    drift = [1.0, 1.3, 0.8, 1.2, 0.9]
    before = make(speeds=drift, where={"schedule": "one"})
    assert outcome(before, make(1.05e-3, speeds=drift, where={"schedule": "one"})) == "slower"
    assert outcome(before, make(1.05e-3, speeds=drift, where={"schedule": "another"})) == "cannot tell"


def test_steady_samples_of_one_process_prove_only_a_large_change(make):
    before = make(speeds=[1])
    assert outcome(before, make(1.2e-3, speeds=[1])) == "cannot tell"
    assert outcome(before, make(2e-3, speeds=[1])) == "regression"
    assert "assumed to differ by 10%" in contrast([before], [make(speeds=[1])]).notes[0]


def test_many_noisy_cases_seldom_trip_the_gate_and_do_not_hide_a_steady_slowdown(make):
    def suite(factor):
        return [make(1e-3 * factor, spread=0.03), *(make(x=x, spread=0.1) for x in range(2, 41))]

    assert sum(bool(contrast(suite(1), suite(1)).regressions) for _ in range(60)) <= 3
    assert sum(bool(contrast(suite(1), suite(1.3)).cases[0].regressions) for _ in range(20)) >= 19


def test_waiting_for_a_core_explains_only_a_longer_time(make):
    crowded = {"numba": VariantRecord(crowded=True)}
    assert outcome(make(), make(8e-3, variants=crowded, where={"busy": True})) == "cannot tell"
    assert outcome(make(), make(8e-3, variants=crowded)) == "regression"
    assert outcome(make(variants=crowded), make(8e-3)) == "regression"
    half = {"variants": {"numba": VariantRecord(crowded=True, waited=0.5)}, "where": {"busy": True}}
    assert [outcome(make(), make(seconds, **half)) for seconds in (3e-3, 20e-3)] == ["cannot tell", "regression"]


def test_a_specs_threshold_takes_the_place_of_the_default(make):
    assert outcome(make(), make(1.3e-3), threshold=0.5) == "slower"
    assert outcome(make(), make(1.3e-3, about=About("Sum", threshold=0.5))) == "slower"
    assert outcome(make(), make(1.08e-3, about=About("Sum", threshold=0.0)), threshold=0.5) == "regression"


def test_the_geometric_mean_and_scores_cover_only_what_is_shared(make):
    def timed(x, seconds, speedup):
        return make(seconds, x=x, metrics=[Metric("speedup", speedup, "×", True)])

    found = contrast(
        [timed(1, 1, 2), timed(2, 1, 8), timed(3, 1, 1000), timed(4, 1, 50)],
        [timed(1, 2, 3), timed(2, 8, 3), make(x=4, status="wrong"), timed(5, 1, 1000)],
    )
    assert (found.mean.ratio, found.mean.cases) == (pytest.approx(4, rel=0.02), 2)
    assert found.mean.interval[0] < found.mean.ratio < found.mean.interval[1]
    (score,) = found.suites[0].scores
    assert (score.before, score.after, score.direction) == (pytest.approx(4), pytest.approx(3), "worse")
    assert [[result.case["x"] for result in own] for own in (found.only_before, found.only_after)] == [[3], [5]]


def test_each_metric_is_read_in_its_own_direction(make):
    def result(scale):
        named = ("throughput", True), ("peak_memory", False)
        return make(1 / scale, metrics=[Metric(name, scale, "", higher) for name, higher in named])

    rate, memory = contrast([result(1)], [result(2)]).cases[0].metrics
    assert (rate.direction, memory.direction, memory.interval) == ("better", "worse", None)
    assert 1.85 < rate.interval[0] < 2 < rate.interval[1] < 2.15
