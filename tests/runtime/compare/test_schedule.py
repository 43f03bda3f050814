"""Fresh workers, and interleaved interpreters."""

import json
import sys
from itertools import groupby

import pytest

from specc.runtime.experiments import load_experiment
from specc.runtime.experiments.interface import Options
from specc.runtime.measure.interleave import interleave
from specc.runtime.measure.runner import run_jobs
from specc.runtime.measure.sampling import Share, outlasting_disturbances, sample_rounds
from specc.runtime.measure.spread import Cost, plan_spread
from specc.runtime.results.store import RunFolder
from specc.schema import SpecError, SpecFile, load_spec

BENCH = """
name: Logged
threshold: 25%
input_generator: impl.py:inputs
implementations: [{name: steady, function: impl.py:steady}, {name: fickle, function: impl.py:fickle}]
"""
CODE = """
import os, pathlib, time

LOG = pathlib.Path(__file__).with_name("calls.log")
IS_LATER = LOG.exists()

def inputs():
    yield dict(x=1, input_args=(1,))

def steady(value):
    with LOG.open("a") as log:
        print(os.getpid(), file=log)
    time.sleep(0.003)
    return value

def fickle(value):
    return value + IS_LATER
"""


@pytest.fixture
def callers(tmp_path):
    """Writes a benchmark, and reads the process of each stretch of its calls."""
    (tmp_path / "logged").mkdir()
    (tmp_path / "logged/bench.yaml").write_text(BENCH)
    (tmp_path / "logged/impl.py").write_text(CODE)
    return lambda: [pid for pid, _ in groupby((tmp_path / "logged/calls.log").read_text().split())]


def test_each_fresh_worker_checks_before_it_times(callers, specc, stored):
    specc("run", "--workers=3", "--repeats=7", "--run-only", status=1)
    steady, fickle = stored()
    assert steady["workers"] == {"steady": [0, 0, 0, 1, 1, 2, 2]}
    assert steady["about"]["threshold"] == 0.25
    assert len(callers()) == 3
    assert (fickle["status"], fickle["samples"]) == ("wrong", {})


def test_a_function_gets_several_workers_by_default(callers, specc, stored):
    specc("run", "--implementation=steady", "--run-only")
    assert len(set(stored()[0]["workers"]["steady"])) == len(callers()) >= 3


def test_an_interrupted_run_keeps_what_its_workers_measured(callers, tmp_path, stored):
    options, starts = Options(workers=3, repeats=3, implementations=["steady"]), []

    def on_step(case, step):
        starts.append(step)
        if starts.count("loading") == 3:
            raise KeyboardInterrupt

    experiment = load_experiment(SpecFile(tmp_path / "logged/bench.yaml", "logged"))
    with pytest.raises(KeyboardInterrupt):
        list(run_jobs([(experiment, *experiment.cases(options))], options, RunFolder(tmp_path / "out"), on_step))
    assert [result["workers"] for result in stored()] == [{"steady": [0, 1]}]


def test_two_interpreters_take_turns_and_compare_in_their_order(callers, specc, stored):
    twice = ["--python", sys.executable] * 2
    specc("run", *twice, "--workers=2", "--repeats=8", "--implementation=steady", "--run-only")
    assert len(set(callers())) == 4
    assert len(callers()) >= 10
    labels = {result["provenance"]["side"]: result["settings"]["label"] for result in stored()}
    document = json.loads(specc("compare", "out", "--json").stdout)
    assert [document["baseline"], document["comparisons"][0]["name"]] == [labels[0], labels[1]]
    assert labels[0] != labels[1]


def test_expressions_take_the_same_schedule(write_spec, specc, stored):
    specc("run", write_spec(), "--size=n=10,20", "--workers=2", "--repeats=4", "--run-only")
    assert [result["workers"]["operator"] for result in stored()] == [[0, 0, 1, 1]] * 2
    assert all(result["verdict"] for result in stored())


def test_an_interpreter_without_specc_is_refused_before_anything_runs(write_spec, specc, tmp_path):
    bare = tmp_path / "bare"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    bare.chmod(0o755)
    assert "cannot load specc" in specc("run", write_spec(), "--python", bare, status=2).stderr
    assert "neither a program" in specc("run", write_spec(), "--python=./missing", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_sides_alternate_and_wait_for_each_other_at_the_next_input():
    def side(name, rounds):
        for index, count in enumerate(rounds):
            for number in range(count):
                yield index, number
                yield f"{name}{index}"

    assert " ".join(interleave([side("a", [2, 1]), side("b", [4, 1])])) == "a0 b0 b0 a0 b0 b0 b1 a1"


def test_thrifty_workers_share_the_samples_that_one_would_take():
    def taken(share):
        rounds = sample_rounds(lambda name: 1.0, "a", lambda rounds: "a" * (len(rounds) < 20), 0, None, float, share)
        return len(list(rounds))

    assert taken(Share()) == sum(taken(Share(worker, 5, thrifty=True)) for worker in range(5)) == 20
    assert taken(Share(1, 5)) == 20


@pytest.mark.parametrize(
    ("taken", "earlier", "later", "count"),
    [([100], [8], 8, 3), ([8, 90, 100], [], 8, 5), ([100], [8], 100, 5), ([8, 9, 100], [8], 8, 3)],
)
def test_slow_samples_do_not_end_the_sampling_where_there_was_a_quick_one(taken, earlier, later, count):
    rounds = outlasting_disturbances([{"a": seconds} for seconds in taken], lambda name: later, {"a": earlier})
    assert len(list(rounds)) == count


def test_the_workers_of_a_benchmark_lie_apart_in_time(tmp_path, specc):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "bench.yaml").write_text(BENCH)
        (tmp_path / name / "impl.py").write_text(f"{CODE}\nprint({name!r}, file=open('order', 'a'))")
    specc("run", "--repeats=2", "--implementation=steady", "--run-only")
    assert (tmp_path / "order").read_text().split() == list("abab")


def test_what_is_slow_to_call_or_to_compile_stays_with_the_first_worker():
    costs = {(0, "quick"): Cost(0.1, 0.01), (1, "quick"): Cost(0, 30), (0, "heavy"): Cost(60, 0.01)}
    spread = plan_spread(costs, start_up=0.2)
    assert (spread.workers, spread.entries) == (5, {(0, "quick")})
    assert plan_spread(costs, start_up=9).workers == 3
    assert plan_spread({(0, "quick"): Cost(0.1, 0.01)}, start_up=9).workers == 4
    assert plan_spread({(0, "slow"): Cost(0, 30)}, start_up=0.2).workers == 1


@pytest.mark.parametrize(("written", "meant"), [("25%", 0.25), ("150 %", 1.5), (0.05, 0.05), (0, 0)])
def test_a_spec_sets_its_threshold(write_spec, written, meant):
    assert load_spec(write_spec(threshold=written)).threshold == meant


@pytest.mark.parametrize("written", [25, -0.1, "much"])
def test_a_threshold_that_could_be_misread_is_a_fault(write_spec, written):
    with pytest.raises(SpecError, match="threshold must be a percentage, or a fraction below 1"):
        load_spec(write_spec(threshold=written))
