"""Implementations that would get a time which they have not earned, and runs that are killed."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

STATEFUL = """
import time
totals, seen = {}, set()

def agrees(args, kwargs, output):
    return np.allclose(output, 2 * args[0])

def accumulates(values):
    totals[len(values)] = totals.get(len(values), 0) + 2 * values
    return totals[len(values)]

def forgets_slowly(values):
    time.sleep(0.06)
    first = len(values) not in seen
    seen.add(len(values))
    return 2 * values * first
"""


def statuses(document):
    found = {}
    for result in document["results"]:
        found.setdefault(result["framework"], set()).add(result["status"])
    return found


@pytest.mark.parametrize("validator", ["impl.py:agrees", None])
def test_a_later_output_is_checked_too(write_benchmark, run_json, validator):
    folder = write_benchmark(STATEFUL, ["double", "accumulates", "forgets_slowly"], validator=validator)
    document = run_json(folder, "--workers", 1, "--repeats", 2, status=1)
    assert statuses(document) == {"double": {"ok"}, "accumulates": {"wrong"}, "forgets_slowly": {"wrong"}}


def test_lazy_parts_of_an_output_are_finished_inside_the_timer(write_benchmark, run_json):
    code = "import time\ndef lazy(values):\n    return ({'parts': (time.sleep(0.01) for _ in range(2))},)"
    results = run_json(write_benchmark(code, ["lazy"], validator=None), "--workers", 1, "--repeats", 1)["results"]
    assert min(result["samples"]["lazy"][0] for result in results) >= 0.02


@pytest.mark.parametrize(
    ("code", "validator", "status"),
    [
        (
            "def one(v): return np.ma.array(v, mask=v < 2)\ndef other(v): return np.ma.array(v, mask=v > 2)",
            None,
            "wrong",
        ),
        ("from types import SimpleNamespace\none = other = lambda v: SimpleNamespace(v=v + 1)", None, "ok"),
        (
            "one = double\ndef other(v): return v\ndef check(a, k, out): return out == 2 * a[0]",
            "impl.py:check",
            "wrong",
        ),
    ],
)
def test_masks_namespaces_and_array_verdicts_count(write_benchmark, run_json, code, validator, status):
    folder = write_benchmark(code, ["one", "other"], validator=validator)
    document = run_json(folder, "--verify-only", status=int(status == "wrong"))
    assert statuses(document) == {"one": {"ok"}, "other": {status}}


def test_a_numba_typed_list_is_copied_like_any_input(write_benchmark, run_json):
    code = """
    from numba.typed import List
    def inputs(): yield dict(x=1, input_args=(List([1.0, 2.0]),), input_kwargs={})
    def validate(args, kwargs, output): return output == sum(args[0])
    def cheats(values): values[0] = values[1] = 0.0; return 0.0
    def honest(values): return sum(values)
    """
    document = run_json(write_benchmark(code, ["cheats", "honest"]), "--verify-only", status=1)
    assert statuses(document) == {"cheats": {"wrong"}, "honest": {"ok"}}


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("end", ["SIGTERM", "SIGKILL"])
def test_a_killed_run_keeps_its_finished_inputs_and_leaves_no_process(write_benchmark, stored, tmp_path, end):
    code = """
    import pathlib, subprocess, sys, time
    def hangs_last(values):
        if len(values) == 30:
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
            pathlib.Path("starting").write_text(str(child.pid))
            pathlib.Path("starting").rename("child")
            time.sleep(100)
        return 2 * values
    """
    command = [sys.executable, "-m", "specc.runtime.cli", "run", write_benchmark(code, ["hangs_last"])]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as runner:
        while not (tmp_path / "child").exists():
            assert runner.poll() is None
            time.sleep(0.05)
        child = psutil.Process(int((tmp_path / "child").read_text()))
        runner.send_signal(getattr(signal, end))
    _, alive = psutil.wait_procs([child], timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert [(result["case"]["x"], result["status"]) for result in stored()] == [(10, "ok"), (20, "ok")]


def test_another_seed_is_not_up_to_date(write_benchmark, run_json, stored):
    arguments = write_benchmark(), "--repeats", 2, "--skip-existing", "--run-only"
    assert [len(run_json(*arguments, "--seed", seed)["results"]) for seed in (0, 0, 1)] == [3, 0, 3]
    assert len(stored()) == 6


SWITCHES = """
import numba, threadpoolctl

def settings():
    blas = {pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"}
    return numba.get_num_threads(), blas, np.geterr()["divide"]

FIRST = settings()
done = []

def meddles_once(values):
    if not done:
        done.append((numba.set_num_threads(1), threadpoolctl.threadpool_limits(1), np.seterr(all="raise")))
    assert settings() == (1, {1}, "raise")
    return 2 * values

def bystander(values):
    assert settings() == FIRST
    return 2 * values

def validate(args, kwargs, output):
    assert settings() == FIRST
"""


def test_what_an_implementation_sets_holds_for_it_alone(write_benchmark, run_json):
    folder = write_benchmark(SWITCHES, ["meddles_once", "bystander"])
    document = run_json(folder, "--threads", 2, "--workers", 1, "--repeats", 3)
    assert statuses(document) == {"meddles_once": {"ok"}, "bystander": {"ok"}}
    assert not any("files were loaded" in (result["message"] or "") for result in document["results"])


def test_threads_that_a_file_sets_for_all_are_named(write_benchmark, run_json):
    folder = write_benchmark(names=["double", {"name": "serial", "function": "serial.py:double"}])
    (folder / "serial.py").write_text("import numba\nnumba.set_num_threads(1)\ndef double(values): return 2 * values")
    for result in run_json(folder, "--threads", 2, "--workers", 1, "--repeats", 1)["results"]:
        assert "once the benchmark's files were loaded, numba had 1 thread" in result["message"]


@pytest.mark.parametrize("validator", ["impl.py:validate", None])
def test_an_answer_left_in_freed_memory_is_not_inherited(write_benchmark, run_json, validator):
    code = """
    import numba
    def inputs():
        for size in (10, 300, 10_000):
            yield dict(x=size, input_args=(np.random.random(size),))
    def validate(args, kwargs, output):
        return np.array_equal(output, 2 * args[0])
    def filling(missed):
        def fill(values):
            out = np.empty_like(values)
            for index in range(len(values) - missed):
                out[index] = 2 * values[index]
            return out
        return fill
    short, compiled, compiled_short = filling(1), numba.njit(filling(0)), numba.njit(filling(1))
    """
    folder = write_benchmark(code, ["double", "short", "compiled", "compiled_short"], validator=validator)
    found = statuses(run_json(folder, "--verify-only", status=1))
    assert found == {"double": {"ok"}, "short": {"wrong"}, "compiled": {"ok"}, "compiled_short": {"wrong"}}
