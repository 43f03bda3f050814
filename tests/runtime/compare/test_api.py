"""`specc.runtime` for notebooks."""

import subprocess
import sys

import pandas as pd
import pytest

from specc import runtime
from specc.runtime.results.model import Machine


def test_run_gives_flat_rows_that_load_and_compare_again(write_spec, tmp_path):
    flags = {"size": {"n": [10, 20]}, "repeats": 3, "output": tmp_path / "out", "root": tmp_path, "run_only": True}
    rows = runtime.run(write_spec(), **flags)
    assert [(row["spec"], row["case.n"], row["status"]) for row in rows] == [("chain", 10, "ok"), ("chain", 20, "ok")]
    assert all(isinstance(cell, str | int | float | None) for row in rows for cell in row.values())
    assert pd.DataFrame(rows).set_index("case.n")["operator.time"].dtype == float
    assert rows[0]["operator.time"] == sorted(rows.results[0].samples["operator"])[1]
    assert sum(score.value for score in rows.scores if score.name != "mean_loss") == 2
    assert runtime.load_results(tmp_path / "out") == rows
    assert {row["ratio"] for row in runtime.compare(rows, tmp_path / "out")} == {1}


def test_compare_has_a_row_for_every_case(make, store):
    rows = runtime.compare(store("a", make(), make(x=2)), store("b", make(2e-3), make(x=3)), threshold="50%")
    assert [(row["case"], row["outcome"], row["regressed"]) for row in rows] == [
        ("x=1", "regression", True),
        ("x=2", None, True),
        ("x=3", None, False),
    ]
    assert rows.regressed
    assert pd.DataFrame(rows)["ratio"].isna().tolist() == [False, True, True]
    assert rows[0].keys() == rows[1].keys()


def test_load_results_keeps_history_on_request_and_warns_of_damage(make, store, tmp_path):
    store("out", make())
    (store("out", make(status="wrong")) / "cut.json").write_text("{")
    with pytest.warns(UserWarning, match="cut.json"):
        newest, history = (runtime.load_results(tmp_path / "out", history=each) for each in (False, True))
    assert [[row["status"] for row in rows] for rows in (newest, history)] == [["wrong"], ["ok", "wrong"]]


@pytest.mark.parametrize(("flags", "cause"), [({"repeats": 0}, "--repeats"), ({"framwork": "jax"}, "--framework")])
def test_a_bad_call_raises_value_error(write_spec, flags, cause):
    with pytest.raises(ValueError, match=cause):
        runtime.run(write_spec(), **flags)


def test_the_command_line_loads_none_of_it():
    script = "import sys, specc.runtime.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "specc.runtime.api"} & set(loaded.split())


def test_one_machines_rows_do_not_hide_anothers(make, store, tmp_path):
    laptop = {"machine": Machine("laptop", "Linux", "Another", 2, 2**33)}
    store("out", make(), make(where=laptop), make(status="wrong"))
    rows = runtime.load_results(tmp_path / "out")
    assert [(row["host"], row["status"]) for row in rows] == [("laptop", "ok"), ("bench", "wrong")]


@pytest.mark.parametrize("call", [runtime.run, runtime.compare])
def test_a_list_in_place_of_a_path_is_refused(call):
    with pytest.raises(ValueError, match="not a list"):
        call(["a", "b"])
