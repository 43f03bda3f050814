"""Copies of inputs, comparison of outputs, and the timing of calls that need fresh inputs."""

import threading
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from specc.runtime.errors import CaseFailure
from specc.runtime.experiments.benchmark.agreement import Agreement
from specc.runtime.experiments.benchmark.arguments import InputSet
from specc.runtime.experiments.benchmark.generator import Input, Inputs
from specc.runtime.experiments.benchmark.outputs import on_host
from specc.runtime.experiments.benchmark.scoring import median_interval
from specc.runtime.measure.crowding import CrowdWatch
from specc.runtime.measure.timer import FreshSampler


def compare(got, expected, tolerance=None, inputs=()):
    return Agreement(tolerance, inputs).compare(on_host(got), on_host(expected))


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
        (np.ones(2), lambda array: array.setflags(write=False)),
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


def test_a_container_that_cannot_be_copied_is_shared_and_a_sentinel_stays_itself():
    holder, sentinel = {"lock": threading.Lock()}, object()
    args, kwargs = input_set(holder, key=[sentinel]).fresh()
    assert args[0] is holder and kwargs == {"key": [sentinel]}


def test_an_argument_that_one_call_would_use_up_is_refused():
    with pytest.raises(CaseFailure, match=r"argument 1 \(generator\) .* use it up"):
        input_set(each for each in range(3))


def test_a_donated_jax_array_is_replaced():
    jax = pytest.importorskip("jax")
    inputs = input_set(jax.numpy.ones(3))
    (lent,), _ = inputs.shared()
    assert not inputs.discard_if_changed()
    jax.jit(lambda values: values + 1, donate_argnums=0)(lent)
    assert inputs.discard_if_changed()
    assert inputs.shared()[0][0].tolist() == [1, 1, 1]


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
        (np.float16(1 / 3), np.float64(1 / 3)),
        (np.float32(1 / 3), 1 / 3),
        (pd.Series([1.0, 2.0], ["a", "b"]), pd.Series([1.0, 2.0], ["b", "a"])),
        (pd.DataFrame({"a": [1.0]}), pd.DataFrame({"b": [1.0]})),
        (sparse.eye(300_000), sparse.eye(300_000, k=1)),
        (sparse.csr_array(np.eye(2)), np.ones((2, 2))),
        ((object(), 1), (object(), 2)),
        (object(), None),
    ],
)
def test_outputs_that_differ_are_wrong(got, expected):
    with pytest.raises(CaseFailure, match="where the baseline's has"):
        compare(got, expected)


def test_outputs_agree_within_their_precision():
    third = np.float32(1) / 3
    expected = {"sum": third, "parts": (np.array([np.inf, 1.0]), Holder("text"), [0.5] * 20)}
    got = {"sum": 1 / 3, "parts": [np.array([np.inf, 1 + 1e-12]), Holder("text"), np.full(20, 0.5)]}
    assert 0 < compare(got, expected).error < 1e-7


def with_text(value):
    return {"name": ["a"], "value": [value]}


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([np.float64(1.2e-16), np.float64(1)], [np.float64(0), np.float64(1)]),
        ((np.eye(5) + 1e-12).tolist(), np.eye(5).tolist()),
        (pd.DataFrame(with_text(1 + 1e-12)), pd.DataFrame(with_text(1.0))),
        (pd.DataFrame(with_text(1 + 1e-12)).to_records(), pd.DataFrame(with_text(1.0)).to_records()),
        (np.array([1 + 1e-12]), pd.Series([1.0], ["a"])),
        ({"a": 1 + 1e-12}.values(), {"b": 1.0}.values()),
        (sparse.eye(300_000, format="csc") * (1 + 1e-12), sparse.eye_array(300_000)),
    ],
)
def test_floats_are_compared_within_the_tolerance_wherever_they_lie(got, expected):
    assert 0 < compare(got, expected).error < 1e-9


def test_a_python_float_is_as_precise_as_the_inputs():
    assert compare(np.float32(1 / 3), 1 / 3, inputs=[np.ones(1, np.float32)]).tolerance == 1e-4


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
    assert watch.waited == (pytest.approx(1) if flagged else None)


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
