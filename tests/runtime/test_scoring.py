"""Scoring and stopping, on a fake clock."""

import math
import random
from collections import Counter

import numpy as np
import pytest

from specc.runtime.experiments.expression.scoring import LossJudge
from specc.runtime.experiments.expression.statistics import quantile
from specc.runtime.measure import sampling
from specc.runtime.measure.timer import SHORTEST_SAMPLE, WarmSampler
from specc.runtime.results.model import VariantRecord

RUNS = 100


def judge_of(names):
    return LossJudge({name: VariantRecord(source=name) for name in names})


def simulate(times, noise, seed, *, drift=0.0, outliers=0.0, judge=None):
    generator, now, calls = random.Random(seed), 0.0, 0

    def sample(name):
        nonlocal now, calls
        speed = 1 + drift * math.sin(calls / 60)
        seconds = times[name] * speed * generator.lognormvariate(0, noise)
        seconds *= 3 if generator.random() < outliers else 1
        now, calls = now + seconds, calls + 1
        return seconds

    judge = judge or judge_of(times)
    rounds = list(sampling.sample_rounds(sample, times, judge.in_doubt, seed, clock=lambda: now))
    return judge.assess(rounds, fixed_count=False), rounds


def times_with(loss, gap, positive=0.002):
    return {"positive": positive, "negative": positive * gap, "operator": positive * (1 + loss * (gap - 1))}


def verdicts(times, noise, **options):
    return Counter(simulate(times, noise, seed, **options)[0].verdict for seed in range(RUNS))


def figures(assessment):
    return {metric.name: metric.value for metric in assessment.metrics}


def fixed(**samples):
    rounds = [dict(zip(samples, times, strict=True)) for times in zip(*samples.values(), strict=True)]
    return judge_of(samples).assess(rounds, fixed_count=True)


@pytest.mark.parametrize("gap", [1.5, 3, 100])
@pytest.mark.parametrize("noise", [0.01, 0.04, 0.10])
@pytest.mark.parametrize(("loss", "right", "wrong"), [(0, "pass", "fail"), (0.10, "fail", "pass")])
def test_noise_seldom_gives_the_wrong_verdict_and_usually_the_right_one(gap, noise, loss, right, wrong):
    counts = verdicts(times_with(loss, gap), noise)
    assert counts[wrong] < 0.05 * RUNS
    assert counts[right] > 0.8 * RUNS


@pytest.mark.parametrize("disturbance", [{"drift": 0.15}, {"outliers": 0.05}])
def test_drift_and_interruptions_do_not_cloud_a_verdict(disturbance):
    assert verdicts(times_with(0, 2), 0.02, **disturbance)["pass"] > 0.95 * RUNS


@pytest.mark.parametrize("noise", [0.01, 0.10])
def test_references_with_equal_times_are_inconclusive(noise):
    assert verdicts(times_with(0, 1), noise)["inconclusive"] >= 0.97 * RUNS


def test_the_same_program_twice_is_inconclusive_whatever_the_times():
    judge = LossJudge(dict.fromkeys(["positive", "negative", "operator"], VariantRecord(source="A + B")))
    assessment, rounds = simulate(times_with(0, 2), 0.01, 0, judge=judge)
    assert (assessment.verdict, len(rounds)) == ("inconclusive", 3)
    assert "loss" not in figures(assessment)


@pytest.mark.parametrize(("loss", "gap"), [(1, 2), (0, 10)])
def test_a_clear_case_stops_at_three_rounds(loss, gap):
    assert {len(simulate(times_with(loss, gap), 0.01, seed)[1]) for seed in range(RUNS)} == {3}


def test_samples_go_where_the_doubt_is():
    times = {"positive": 0.01, "negative": 0.1, "operator": 0.1, "multi_dot": 0.0143}
    taken = Counter(name for seed in range(20) for turn in simulate(times, 0.03, seed)[1] for name in turn)
    assert taken["multi_dot"] > 3 * taken["negative"]
    assert taken["operator"] == 3 * 20


def test_a_slow_case_on_the_line_stops_at_the_assured_rounds():
    lengths = [len(simulate(times_with(0.05, 3, positive=5), 0.03, seed)[1]) for seed in range(20)]
    assert max(lengths) == sampling.ASSURED_ROUNDS


def test_a_published_loss_never_contradicts_its_verdict():
    for seed in range(30):
        assessment, _ = simulate(times_with(0.12, 1.5), 0.08, seed)
        if assessment.verdict != "inconclusive":
            assert (figures(assessment)["loss"] <= 0.05) == (assessment.verdict == "pass")


def test_with_a_fixed_count_the_formula_decides_and_the_best_interface_counts():
    assessment = fixed(positive=[1, 2, 3], negative=[12, 12, 12], operator=[7, 7, 7], multi_dot=[1, 2.9, 9])
    assert assessment.verdicts == {"operator": "fail", "multi_dot": "pass"}
    assert assessment.verdict == "pass"
    expected = {"loss": 0, "operator.slowdown": 2.5, "operator.loss": 0.5, "negative.slowdown": 5}
    assert expected.items() <= figures(assessment).items()


def test_overlapping_references_have_no_loss():
    assessment = fixed(positive=[1, 2, 3], negative=[1, 3, 3], operator=[9, 9, 9])
    assert assessment.verdict == "inconclusive"
    assert "loss" not in figures(assessment)


@pytest.mark.parametrize("count", [1, 2, 3, 10])
def test_quartiles_are_numpys(count):
    samples = list(np.random.default_rng(0).random(count))
    assert [quantile(samples, 25), quantile(samples, 75)] == pytest.approx(np.percentile(samples, [25, 75]))


def test_the_order_of_turns_is_seeded_and_varies():
    def orders(seed):
        rounds = sampling.sample_rounds(lambda name: 1.0, ["a", "b", "c"], lambda rounds: [], seed, repeats=10)
        return [tuple(times) for times in rounds]

    assert orders(1) == orders(1) != orders(2)
    assert len(orders(1)) == 10
    assert len(set(orders(1))) > 1


@pytest.mark.parametrize("cost", [1e-6, 0.5])
def test_only_short_calls_are_batched(cost):
    calls = []
    sampler = WarmSampler(clock=lambda: len(calls) * cost)
    assert [sampler.sample(lambda: calls.append(0)) for _ in range(3)] == pytest.approx([cost] * 3)
    assert sampler.calls * cost >= SHORTEST_SAMPLE
    assert (len(calls) == 3) == (cost == 0.5)
