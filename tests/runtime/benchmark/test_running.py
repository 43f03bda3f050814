"""Function benchmarks through the real command: isolation, inputs and loading."""

import json
import subprocess
import sys

import pytest
from printed_results import by_name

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
