"""What checks a function's output, and when it counts as unchecked."""

import json
from pathlib import Path

import pytest
from printed_results import by_name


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
