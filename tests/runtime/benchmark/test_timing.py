"""What a function's time waits for, and how its memory is measured."""

import sys

import pytest
from printed_results import metrics


def test_pending_results_are_waited_for_and_memory_is_measured(write_benchmark, run_json):
    code = """
    import time

    def inputs():
        yield dict(category="one", x=4, input_args=(), input_kwargs={})

    def validate(args, kwargs, output):
        assert output is not None

    class Pending:
        def block_until_ready(self):
            time.sleep(0.01)

    def pending():
        return {"parts": (1, Pending())}

    def lazy():
        yield time.sleep(0.01)

    def hungry():
        return np.ones(5_000_000).sum()

    class Deferred:
        def __array__(self):
            time.sleep(0.01)

    async def awaited():
        time.sleep(0.01)
        return 1
    """
    write_benchmark(code, ["pending", "lazy", "hungry", "Deferred", "awaited"])
    pending, lazy, hungry, *others = map(metrics, run_json("--repeats=2")["results"])
    assert min(other["time"] for other in others) >= 0.01
    assert min(pending["time"], pending["first_call"], lazy["time"]) >= 0.01
    assert lazy["speedup"] == pending["time"] / lazy["time"]
    assert lazy["throughput"] == 4 / lazy["time"]
    if sys.platform == "linux":
        assert hungry["peak_memory"] == pytest.approx(40e6, rel=0.1)


def test_a_jax_result_is_ready_when_the_timed_call_returns():
    jax = pytest.importorskip("jax")
    from specc.runtime.experiments.benchmark.waiting import waiter_for

    matrix = jax.numpy.ones((800, 800))
    output = {"parts": [matrix @ matrix @ matrix]}
    assert waiter_for(output, uses_gpu=False)(output)["parts"][0].is_ready()


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from Linux")
def test_who_takes_much_memory_is_timed_in_a_row(write_benchmark, run_json, stored):
    code = """
    def inputs():
        yield dict(x=1, input_args=(np.ones(3),))

    def hungry(values):
        return 2 * np.ones(10_000_000)[:3]
    """
    write_benchmark(code, ["double", "hungry", {"name": "again", "function": "impl.py:double"}])
    assert all("speedup" in metrics(result) for result in run_json("--repeats=2", "--workers=1")["results"])
    assert list(map(sorted, stored()[0]["rounds"])) == [["hungry"]] * 2 + [["again", "double"]] * 2
