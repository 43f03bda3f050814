"""Stored results, and how they are arranged and printed."""

import io
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console

from specc.runtime.report.summary import outcome, tables
from specc.runtime.report.terminal import print_messages
from specc.runtime.report.views import print_results
from specc.runtime.results.model import About
from specc.runtime.results.store import RunFolder, newest, read_results

# Written by the first release. Every later one must open it as it is.
FORMAT_1 = Path(__file__).parent / "format_1"
MARKUP = "</script><img src=x onerror=alert(1)><b>[bold]{{ 7 * 7 }}\x1b[2J"


@pytest.fixture
def results():
    return read_results(FORMAT_1).results


@pytest.fixture
def passing(results):
    return next(result for result in results if result.verdict == "pass")


def with_markup(result):
    settings = replace(result.settings, label=MARKUP)
    return replace(result, spec=MARKUP, about=About(*[MARKUP] * 4), message=MARKUP, settings=settings)


def test_a_run_of_format_1_still_opens(results):
    assert not read_results(FORMAT_1).unreadable
    assert {result.spec: outcome(result) for result in results} == {
        "chain": "pass (multi_dot only)",
        "distribute": "fail",
        "mistake": "wrong",
    }
    ((column,),) = (table.columns for table in tables(results))
    losses = [result.metric("loss") for result in results if result.status == "ok"]
    assert column.scores == {
        "passed": 1,
        "failed": 1,
        "inconclusive": 0,
        "mean_loss": pytest.approx(sum(losses) / 2),
    }


def test_saving_never_overwrites_and_stays_in_its_folder(passing, tmp_path):
    result = replace(passing, spec="../../up")
    folder = RunFolder(tmp_path)
    assert {folder.save(result).parent, folder.save(result).parent} == {folder.path}
    assert read_results(tmp_path).results == [result, result]


def test_the_newest_result_of_each_key_is_kept(passing):
    rerun, other_size = replace(passing, run="later"), replace(passing, case={"n": 7})
    assert newest([passing, other_size, rerun]) == [rerun, other_size]


def test_other_machines_sizes_and_settings_never_share_a_score(passing):
    machine = replace(passing.provenance.machine, host="elsewhere")
    others = [
        replace(passing, spec="other", provenance=replace(passing.provenance, machine=machine)),
        replace(passing, case={"n": 7}),
        replace(passing, settings=replace(passing.settings, threads=2)),
    ]
    assert [column.scores["passed"] for table in tables([passing, *others]) for column in table.columns] == [1] * 4


def test_damaged_files_are_named_and_passed_over(specc, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "out")
    good = next(tmp_path.glob("out/runs/*/chain*.json"))
    document = json.loads(good.read_text())
    damaged = {
        "cut": good.read_text()[:200],
        "list": "[]",
        "newer": json.dumps({**document, "format": 2}),
        "typed": json.dumps({**document, "samples": {"positive": ["fast"]}}),
        "missing": json.dumps({"format": 1}),
        "kind": json.dumps({**document, "kind": "sonnet"}),
    }
    for name, text in {**damaged, "extended": json.dumps({**document, "new_field": 1})}.items():
        good.with_stem(name).write_text(text)
    warnings = specc("render", "out").stderr
    assert [name for name in [*damaged, "extended"] if f"{name}.json" in warnings] == list(damaged)
    assert "pass (multi_dot only)" in (tmp_path / "out" / "index.html").read_text()


def test_users_text_stays_text_in_the_terminal(passing):
    out = Console(file=io.StringIO(), width=500)
    print_results([with_markup(passing)], out)
    print_messages([with_markup(passing)], out)
    assert "[bold]" in out.file.getvalue()
    assert "\x1b" not in out.file.getvalue()
