"""Copies of inputs, comparison of outputs, and the timing of calls that need fresh inputs."""

import threading
from dataclasses import dataclass

import numpy as np
import pytest

from specc.runtime.errors import CaseFailure
from specc.runtime.experiments.benchmark.agreement import compare, on_host
from specc.runtime.experiments.benchmark.arguments import InputSet
from specc.runtime.experiments.benchmark.generator import Input, Inputs
from specc.runtime.experiments.benchmark.scoring import median_interval
from specc.runtime.measure.crowding import CrowdWatch
from specc.runtime.measure.timer import FreshSampler


def input_set(*args, **kwargs):
    return InputSet(Input({}, args, kwargs))


def test_a_copy_keeps_strides_alignment_and_overlap():
    grid = np.arange(120.0).reshape(10, 12)
    views = grid, grid[::-2, 1::3], grid.T, np.broadcast_to(grid[0], (4, 12))
    copies, _ = input_set(*views).fresh()
    for view, copy in zip(views, copies, strict=True):
        np.testing.assert_array_equal(copy, view, strict=True)
        assert (copy.strides, copy.flags.writeable) == (view.strides, view.flags.writeable)
        assert copy.ctypes.data % 64 == view.ctypes.data % 64
        assert np.shares_memory(copy, copies[0])
        assert not np.shares_memory(copy, grid)


@dataclass
class Holder:
    values: object


@pytest.mark.parametrize(
    ("value", "change"),
    [
        (np.array([0.0, np.nan]), lambda array: np.negative(array[:1], out=array[:1])),
        (np.ones(3, complex), lambda array: array.fill(1j)),
        (np.array(1.0), lambda array: array.fill(2)),
        ([3, 1, 2], list.sort),
        ({"a", "b", "c"}, set.pop),
        ({"deep": [Holder(np.ones(2))], "code": lambda: 0}, lambda nest: nest["deep"][0].values.fill(0)),
        (np.random.default_rng(0), lambda rng: rng.random()),
        (np.ma.masked_array([1.0, 2.0]), lambda array: array.fill(0)),
    ],
)
def test_a_change_is_noticed_and_undone(value, change):
    inputs = input_set(value=value)
    lent = inputs.shared()
    assert not inputs.discard_if_changed()
    assert inputs.shared() is lent
    change(lent[1]["value"])
    assert inputs.discard_if_changed()
    assert inputs.shared() is not lent


def test_what_cannot_be_copied_is_shared_with_a_caveat():
    lock = threading.Lock()
    inputs = input_set(np.ones(2), lock)
    assert inputs.fresh()[0][1] is lock
    assert inputs.caveats == ["argument 2 (lock) cannot be copied, so a change to it would go unnoticed"]


def test_inputs_with_the_same_labels_keep_separate_keys():
    inputs = Inputs(lambda: lambda: [{"x": 1, "input_args": ()}] * 2, seed=0)
    assert [inputs.next().point.get("repeat") for _ in range(2)] == [None, 2]


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (np.array([1.0, np.nan]), np.array([1.0, np.nan])),
        (np.array([np.inf, 2.0]), np.array([np.inf, 1.0])),
        (np.array([-np.inf]), np.array([np.inf])),
        (np.array([1e-30]), np.zeros(1)),
        (np.ones((3, 1)), np.ones(3)),
        (np.ones(3, np.float32), np.ones(3)),
        (2**60 + 1, 2**60),
        ((1e12, 1.0), (1e12, 2.0)),
        ((1.0,), (1.0, 1.0)),
        ({"a": 1}, {"b": 1}),
        (None, np.ones(1)),
        ("yes", "no"),
    ],
)
def test_outputs_that_differ_are_wrong(got, expected):
    with pytest.raises(CaseFailure, match="where the baseline's has"):
        compare(on_host(got), on_host(expected), None)


def test_outputs_agree_within_their_precision():
    third = np.float32(1) / 3
    expected = {"sum": third, "parts": (np.array([np.inf, 1.0]), Holder("text"), [0.5] * 20)}
    got = {"sum": 1 / 3, "parts": [np.array([np.inf, 1 + 1e-12]), Holder("text"), np.full(20, 0.5)]}
    assert 0 < compare(on_host(got), on_host(expected), None).error < 1e-7


@pytest.mark.parametrize(("count", "ranks"), [(1, (1, 1)), (5, (1, 5)), (9, (2, 8)), (20, (6, 15)), (100, (40, 61))])
def test_the_interval_of_a_median_has_the_sign_tests_ranks(count, ranks):
    assert median_interval(range(count, 0, -1)) == ranks


@pytest.mark.parametrize(
    ("crowded_calls", "seconds", "flagged"), [(0, 1e-4, False), (9, 1e-4, False), (999, 8e-3, True)]
)
def test_a_crowded_sample_is_taken_again_or_flagged(crowded_calls, seconds, flagged):
    taken = []

    def take():
        taken.append(8e-3 if len(taken) < crowded_calls else 1e-4)
        return taken[-1], 1

    watch = CrowdWatch(queued=lambda: 8e-3 * taken.count(8e-3), clock=lambda: sum(taken))
    assert watch.sample(take) == (seconds, 1)
    assert watch.mostly_crowded == flagged


def test_copying_is_outside_the_timer_and_each_copy_serves_one_call():
    now = [0.0]

    def prepare():
        now[0] += 1e-4
        ticket = [1e-6]

        def call():
            now[0] += ticket.pop()

        return call

    sampler = FreshSampler(lambda: now[0])
    assert sampler.sample(prepare) == pytest.approx(1e-6)
    assert sampler.calls > 1
