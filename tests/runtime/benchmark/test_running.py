"""Function benchmarks through the real command: isolation, inputs, loading and waiting."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest


def by_name(document, field="status"):
    found = defaultdict(list)
    for result in document["results"]:
        found[result["framework"]].append(result[field])
    return found


def metrics(result):
    return {metric["name"]: metric["value"] for metric in result["metrics"]}


FAULTS = """
import ctypes, itertools, os, sys, time

def at_20(fault):
    def implementation(values):
        print("noise"); os.write(1, b"more noise")
        return fault(values) if len(values) == 20 else 2 * values
    return implementation

def spoil(values):
    values[:] = 0
    raise KeyError("half done")

turns = itertools.count()
wrong = at_20(lambda values: values)
raises = at_20(spoil)
exits = at_20(lambda values: sys.exit(3))
segfaults = at_20(lambda values: ctypes.string_at(0))
hangs = at_20(lambda values: time.sleep(60))
tires = at_20(lambda values: 2 * values if next(turns) < 2 else os.abort())
"""


def test_a_failure_costs_one_implementation_one_input(write_benchmark, tmp_path):
    expected = {
        "wrong": ("wrong", "in validate"),
        "raises": ("error", "in spoil"),
        "exits": ("error", "SystemExit: 3"),
        "segfaults": ("crashed", "SIGSEGV"),
        "hangs": ("timeout", "more than 1 s"),
        "tires": ("crashed", "SIGABRT"),
    }
    write_benchmark(FAULTS, [*expected, "double"], baseline="double")
    command = [sys.executable, "-m", "specc.runtime.cli", "run", "--json", "--timeout=1", "--repeats=2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    document = json.loads(done.stdout)
    assert done.returncode == 1
    assert by_name(document) == {"double": ["ok"] * 3} | {name: ["ok", expected[name][0], "ok"] for name in expected}
    for name, (_, cause) in expected.items():
        assert cause in by_name(document, "message")[name][1]
    assert "in implementation" in by_name(document, "message")["segfaults"][1]
    assert all(bool(result["samples"]) == (result["status"] == "ok") for result in document["results"])
    exported = json.loads((tmp_path / "out/doubling/results.json").read_text())
    assert exported["results"][0]["segfaults"]["x"] == [10, 30]


SPIES = """
import os, random

def inputs():
    for size in (10, 20, 30):
        values = np.random.random(size) + random.random() + np.random.default_rng().random()
        yield dict(category=(), x=size, input_args=(values,), input_kwargs={})

def note(who, values):
    with open(os.environ["NOTES"], "a") as notes:
        print(who, len(values), values.sum(), file=notes)

def validate(args, kwargs, output):
    note("validator", args[0])
    values = args[0]
    values *= 2
    assert (values == output).all()

def in_place(values):
    note("in_place", values)
    values *= 2
    return values

def untouched(values):
    return values

def draws(values):
    note("draws", values)
    np.random.random(), random.random()
    return 2 * values

def dies(values):
    return os._exit(1) if len(values) == 20 else 2 * values
"""


def test_everyone_sees_the_same_pristine_inputs_in_every_worker(write_benchmark, tmp_path, stored):
    def inputs_seen(*flags):
        notes = tmp_path / "notes"
        notes.write_text("")
        command = [sys.executable, "-m", "specc.runtime.cli", "run", "--repeats=2", "--run-only", *flags]
        subprocess.run(command, cwd=tmp_path, env={"NOTES": str(notes)}, capture_output=True, check=False)
        return {line.split(maxsplit=1)[1] for line in notes.read_text().splitlines()}

    write_benchmark(SPIES, ["in_place", "draws", "untouched", "dies"])
    seen = inputs_seen()
    assert len(seen) == 3
    first = {result["framework"]: result for result in stored()[:4]}
    assert [result["status"] for result in first.values()] == ["ok", "ok", "wrong", "ok"]
    assert [name for name in first if first[name]["variants"][name]["changes_inputs"]] == ["in_place"]
    assert inputs_seen("--implementation=in_place") == seen
    assert inputs_seen("--implementation=in_place", "--seed=1").isdisjoint(seen)


def test_only_who_changes_an_input_gets_copies_and_one_input_is_held(write_benchmark, run_json):
    code = """
    import itertools, weakref

    def inputs():
        for size in (10, 20):
            made = [np.ones(size)]
            earlier = weakref.ref(made[0])
            yield dict(category=(), x=size, input_args=(made.pop(),), input_kwargs={})
            assert earlier() is None

    turns, last = itertools.count(), [None, 0]

    def later(values):
        if next(turns) > 2:
            values *= 2
            return values
        return 2 * values

    def counts_copies(values):
        last[:] = values, last[1] + (values is not last[0])
        assert last[1] <= 6 and values[0] == 1
        return 2 * values
    """
    write_benchmark(code, ["later", "counts_copies"])
    assert by_name(run_json("--repeats=3")) == {"later": ["ok"] * 2, "counts_copies": ["ok"] * 2}


def test_files_load_once_as_modules_of_their_own_folder(write_benchmark, run_json, tmp_path):
    code = """
    import helper
    with open(__file__ + ".loads", "a") as loads:
        loads.write("x")

    def validate(args, kwargs, output):
        assert output == helper.FOLDER == {!r}

    def double(values):
        return helper.FOLDER
    """
    names = [
        "double",
        {"name": "beside", "function": "numpy.py:beside"},
        {"name": "module", "function": "package.inner:double"},
        {"name": "gpu", "function": "gpu.py:run", "requires": ["gpu"]},
    ]
    for folder in ("first", "second"):
        home = write_benchmark(code.format(folder), names, folder)
        (home / "helper.py").write_text(f"FOLDER = {folder!r}")
        (home / "numpy.py").write_text("from numpy import ones\nfrom impl import double as beside")
        (home / "gpu.py").write_text("open('loaded', 'w')\nfrom impl import double as run")
        (home / "package").mkdir()
        (home / "package/inner.py").write_text("from impl import double")
    statuses = by_name(run_json("--verify-only"))
    assert statuses == {"double": ["ok"] * 6, "beside": ["ok"] * 6, "module": ["ok"] * 6, "gpu": ["skipped"] * 6}
    assert (home / "impl.py.loads").read_text() == "x"
    assert not (tmp_path / "loaded").exists()
    assert by_name(run_json("first", "--verify-only", "-r", "fpga,gpu"))["gpu"] == ["ok"] * 3


def test_numba_caches_and_runs_in_parallel(write_benchmark, run_json):
    pytest.importorskip("numba")
    code = """
    import numba

    @numba.njit(cache=True, parallel=True)
    def compiled(values):
        return values + values
    """
    home = write_benchmark(code, ["compiled"])
    for _ in range(2):
        assert by_name(run_json("--verify-only")) == {"compiled": ["ok"] * 3}
    assert len(list(home.glob("__pycache__/*.nbc"))) == 1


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


def test_without_a_validator_the_baseline_is_the_reference(write_benchmark, run_json, specc, tmp_path):
    code = """
    def close(values):
        return 2.00001 * values

    def in_place(values):
        values *= 2
        return values
    """
    write_benchmark(code, ["close", "in_place", "double"], validator=None, baseline="double")
    document = run_json("--verify-only", status=1)
    assert by_name(document) == {"close": ["wrong"] * 3, "in_place": ["ok"] * 3, "double": ["ok"] * 3}
    assert all(result["checked"] for result in document["results"])

    write_benchmark(code, ["close", "double"], validator=None, baseline="double", tolerance=1e-4)
    assert by_name(run_json("--verify-only", "--implementation=close"), "checked") == {"close": [True] * 3}

    write_benchmark(validator=None)
    assert specc("run", "--repeats=1").stdout.count("unchecked") == 3
    for name in ("index.html", "doubling/results.html"):
        assert 'class="badge unchecked"' in (tmp_path / "out" / name).read_text()
    exported = json.loads((tmp_path / "out/doubling/results.json").read_text())
    assert exported["results"][0]["double"]["unchecked"] == [10, 20, 30]


def test_what_the_baseline_leaves_in_its_arguments_is_not_passed_over(write_benchmark, run_json):
    code = """
    def scales(values):
        values *= 2
        return len(values)

    def adds(values):
        values += values
        return len(values)

    def triples(values):
        values *= 3
        return len(values)

    def returns_it(values):
        values *= 2
        return values, len(values)

    def copies(values):
        return 2 * values, len(values)
    """
    idle = {"name": "idle", "function": "builtins:len"}
    write_benchmark(code, ["scales", "adds", "triples", idle], validator=None)
    document = run_json("--repeats=1")
    checked = {"scales": True, "adds": True, "triples": False, "idle": False}
    assert by_name(document, "checked") == {name: [checked[name]] * 3 for name in checked}
    assert "leaves in its arguments" in by_name(document, "message")["idle"][0]
    assert {score["framework"] for score in document["scores"]} == {"scales", "adds"}

    write_benchmark(code, ["returns_it", "copies"], validator=None)
    assert all(result["checked"] for result in run_json("--verify-only")["results"])


@pytest.mark.parametrize(
    "validator",
    [
        "def validate(args, kwargs, output):\n    return False, 'no'",
        "def validate(args, kwargs, output):\n    yield False",
        "async def validate(args, kwargs, output):\n    return False",
    ],
)
def test_a_validator_refuses_however_it_is_written(write_benchmark, run_json, validator):
    write_benchmark(validator)
    assert by_name(run_json("--verify-only", status=1)) == {"double": ["wrong"] * 3}


@pytest.mark.parametrize(
    ("body", "validator", "said"),
    [("return Exception(1)", None, "cannot be compared"), ("values *= 2", "impl.py:accepts", "returns None")],
)
def test_a_check_that_cannot_see_the_answer_leaves_it_unchecked(write_benchmark, run_json, body, validator, said):
    code = f"def double(values):\n    {body}\ndef accepts(args, kwargs, output):\n    pass"
    write_benchmark(code, ["double", {"name": "same", "function": "impl.py:double"}], validator=validator)
    for result in run_json("--verify-only")["results"]:
        assert (result["status"], result["checked"], said in result["message"]) == ("ok", False, True)


def test_a_slow_validator_sees_each_different_output(write_benchmark, run_json, tmp_path):
    code = """
    import time

    def validate(args, kwargs, output):
        time.sleep(0.06)
        print(len(output), file=open("validated", "a"))
        return np.allclose(output, 2 * args[0])

    def same(values):
        return 2 * values

    def off(values):
        return 2.001 * values
    """
    write_benchmark(code, ["double", "same", "off"])
    assert by_name(run_json("--verify-only", status=1)) == {
        "double": ["ok"] * 3,
        "same": ["ok"] * 3,
        "off": ["wrong"] * 3,
    }
    assert (tmp_path / "validated").read_text().split() == ["10", "10", "20", "20", "30", "30"]

    (tmp_path / "validated").unlink()
    run_json("--implementation=double", "--repeats=2")
    assert (tmp_path / "validated").read_text().split() == ["10", "20", "30"]


def test_an_accepted_output_is_checked_again_on_another_input(write_benchmark, run_json):
    code = """
    import os, time

    def inputs():
        yield dict(x=1, input_args=(os.path.exists("seen"),))
        open("seen", "w")

    def validate(args, kwargs, output):
        time.sleep(0.06)
        return output == args[0]

    def double(flag):
        return False
    """
    write_benchmark(code)
    assert by_name(run_json("--repeats=2", status=1)) == {"double": ["wrong"]}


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


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return []", "yields nothing"),
        ("yield 3", "input 1 of the generator must be a dict"),
        ("yield dict(x=1, input_args=np.ones(3))", "write a tuple"),
    ],
)
def test_a_bad_generator_is_named(write_benchmark, run_json, body, said):
    write_benchmark(f"def inputs():\n    {body}")
    (result,) = run_json(status=1)["results"]
    assert result["status"] == "error"
    assert said in result["message"]


@pytest.mark.parametrize(
    "name", sorted(path.name for path in (Path(__file__).parents[3] / "specs/functions").iterdir())
)
def test_the_shipped_benchmarks_pass_their_validators(run_json, name):
    pytest.importorskip("numba")
    statuses = by_name(run_json(f"builtin:functions/{name}", "--verify-only"))
    assert {name: set(own) for name, own in statuses.items()} == {
        "numpy": {"ok"},
        "numba": {"ok"},
        "numba_parallel": {"ok"},
        "cupy": {"skipped"},
    }
