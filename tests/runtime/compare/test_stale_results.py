"""A comparison judges the results that it was given, or refuses."""

import json
from dataclasses import replace

import pytest

from specc.runtime import compare, load_results
from specc.runtime.results.model import Machine, Metric


def test_rows_are_compared_as_they_were_loaded(make, store, tmp_path):
    store("out", make(1e-3))
    before = load_results(tmp_path / "out")
    store("out", make(1e-2))
    rows = compare(before, load_results(tmp_path / "out"))
    assert rows.regressed and rows[0]["ratio"] == pytest.approx(10, rel=0.05)


def test_the_gate_refuses_the_same_results_an_unreadable_one_and_an_unwritable_report(make, store, specc):
    store("before", make())
    store("after", make())
    gate = "compare", "before", "--fail-on-regression"
    assert "the same results" in specc(*gate, "before", status=2).stderr
    assert "cannot write" in specc(*gate, "after", "-o", "nowhere/report.md", status=2).stderr
    (store("after") / "newer.json").write_text(json.dumps({"format": 2}))
    assert "cannot be read" in specc(*gate, "after", status=2).stderr


def test_scores_keep_machines_and_versions_of_a_spec_apart(make, store, tmp_path):
    def sped_up(factor, x, **where):
        return replace(make(x=x, where=where), checked=True, metrics=[Metric("speedup", factor, "×", True)])

    other = Machine("other", "Linux", "A processor", 4, 2**34)
    store("out", sped_up(100, 1, digest="old"), sped_up(2, 2, digest="new"), sped_up(8, 3, digest="new", machine=other))
    scores = load_results(tmp_path / "out").scores
    assert {score.host: score.value for score in scores} == pytest.approx({"bench": 2, "other": 8})


def test_what_a_later_run_did_not_reach_is_not_passed_on_its_old_result(make, store, tmp_path):
    def reasons(folder, later):
        store(folder, make(), make(name="other"))
        store(folder, later())
        rows = compare(tmp_path / "before", tmp_path / folder)
        found = rows.document["comparisons"][0]["regressions"]
        assert sum(row["regressed"] for row in rows) == len(found)
        return [each["reason"] for each in found]

    store("before", make(), make(name="other"))
    assert reasons("rerun", make) == []
    assert reasons("broken", lambda: make(case={}, status="error", message="no input")) == [
        "was ok, and a later run failed before it got there: no input"
    ]
    assert reasons("edited", lambda: make(where={"digest": "new"})) == [
        "was ok, and was not measured since the spec or its files changed"
    ]
