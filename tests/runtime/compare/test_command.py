"""`specc compare`, on stored results."""

import json

import pytest
from markdown_it import MarkdownIt

from specc.runtime.results.model import Machine

GATE = "compare", "a", "b", "--fail-on-regression"
HOSTILE = "<img src=x onerror=alert(1)> | *b* `c` [d](e) _f_ \x1b[31m[red]"


def first(done):
    return json.loads(done.stdout)["comparisons"][0]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"seconds": 1.3e-3}, "numba takes 1.30× as long"),
        ({"status": "wrong"}, "now has the status wrong"),
        ({"status": "skipped"}, "now has the status skipped"),
        ({"x": 9}, "now is absent"),
        ({"verdict": "fail"}, "a pass became a fail"),
        ({"verdict": "pass", "verdicts": {"operator": "fail"}}, "a pass of operator became a fail"),
    ],
)
def test_what_trips_the_gate(cli, make, store, changes, reason):
    store("a", make(speeds=[1] * 5, verdict="pass", verdicts={"operator": "pass"}), make(x=2))
    store("b", make(speeds=[1] * 5, **changes), make(x=2))
    assert reason in cli(*GATE, status=1).stdout
    assert json.loads(cli("compare", "a", "b", "--json").stdout)["regressed"]


def test_what_does_not(cli, make, store):
    store("a", make(), make(x=2, status="wrong"), make(x=3, status="skipped"), make(x=4, verdict="pass"))
    store("b", make(1.3e-3), make(x=2), make(x=5), make(5e-4, x=4, verdict="inconclusive"))
    for threshold in ("40%", "0.4"):
        assert "No regressions at a threshold of 40%" in cli(*GATE, "--threshold", threshold).stdout


@pytest.mark.parametrize("threshold", ["10", "-5%", "nan", "inf%", "ten"])
def test_an_unclear_threshold_is_refused(cli, threshold):
    assert "a percentage such as 5%" in cli(*GATE, f"--threshold={threshold}", status=2).stderr


def test_a_folder_gives_its_newest_results_and_a_run_its_own(cli, make, store):
    old = store("a", make(1), make(1, x=2))
    store("a", make(2))
    ratios = [case["times"][0]["ratio"] for case in first(cli("compare", old, "a", "--json"))["cases"]]
    assert ratios == pytest.approx([2, 1], rel=0.02)


def test_comparing_nothing_is_an_error(cli, make, store, tmp_path):
    store("a", make(), make(x=2, status="skipped"))
    store("b", make(x=3))
    store("c", make(x=2, status="skipped"))
    store("d", make(samples={"numba": [1e-3]}, workers={}), make(x=2, status="skipped"))
    (tmp_path / "empty").mkdir()
    for other, cause in (
        ("b", "share no spec and case"),
        ("c", "share no case that ran"),
        ("d", "can test no time"),
        ("empty", "holds no results"),
        ("missing", "is no folder"),
    ):
        assert cause in cli("compare", "a", other, "--fail-on-regression", status=2).stderr
    assert "takes two runs" in cli("compare", "a", status=2).stderr


def test_differences_are_named_and_the_gate_needs_leave_for_another_machine(cli, make, store):
    store("a", make(where={"digest": "1", "versions": {"numba": "0.60"}}))
    elsewhere = {"machine": Machine("laptop", "Linux", "Another", 2, 2**33), "digest": "2", "versions": {"numba": "1"}}
    store("b", make(settings={"threads": 2}, where=elsewhere))
    shown = cli("compare", "a", "b").stdout
    for note in ("the machines differ", "threads 1 → 2", "numba 0.60 → 1", "the spec or its files differ: sum"):
        assert note in shown
    assert "--allow-different-machines" in cli(*GATE, status=2).stderr
    cli(*GATE, "--allow-different-machines")


def test_a_sweep_pairs_equal_settings_across_labels(cli, make, store):
    sweep = [(label, threads) for label in ("old", "new") for threads in (1, 2)]
    store("a", *(make(1 / threads, settings={"label": label, "threads": threads}) for label, threads in sweep))
    cases = first(cli("compare", "a", "--label=old", "--label=new", "--json"))["cases"]
    assert [case["times"][0]["ratio"] for case in cases] == pytest.approx([1, 1], rel=0.02)


def test_frameworks_stand_against_the_first(cli, make, store):
    store("a", make(1, name="numpy"), make(0.5), make(0.25, name="jax"))
    document = json.loads(cli("compare", "a", "--framework=numpy,numba,jax", "--json").stdout)
    ratios = {each["name"]: each["geometric_mean"]["ratio"] for each in document["comparisons"]}
    assert ratios == pytest.approx({"numba": 0.5, "jax": 0.25}, rel=0.02)
    assert "choose from 'jax', 'numba', 'numpy'" in cli("compare", "a", "--framework=numpy,cupy", status=2).stderr


def test_an_ascii_terminal_gets_the_report(specc, make, store):
    store("a", make())
    store("b", make(2e-3))
    assert "1 regression" in specc(*GATE, status=1, PYTHONIOENCODING="ascii").stdout


def test_a_damaged_file_is_named(cli, make, store):
    store("a", make())
    run = store("b", make(), make(x=2, workers={"numba": [0]}))
    (run / "cut.json").write_text('{"format": 1, ')
    assert len(json.loads(cli("compare", "a", "b", "--json").stdout)["unreadable"]) == 2
    assert "cut.json was passed over" in cli("compare", "a", "b").stdout


def test_users_text_stays_text_in_every_format(cli, make, store, page, tmp_path):
    store("a", make(name=HOSTILE))
    store("b", make(2e-3, name=HOSTILE))
    assert "\x1b" not in cli("compare", "a", "b", "-o", "report.html").stdout
    markdown = cli("compare", "a", "b", "--format=markdown").stdout
    (tmp_path / "markdown.html").write_text("<meta charset=utf-8>" + MarkdownIt().enable("table").render(markdown))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for name in ("report.html", "markdown.html"):
        page.goto((tmp_path / name).as_uri())
        cells = page.locator("tbody td").all_inner_texts()
        assert (cells[2].replace("\ufffd", "\x1b"), cells[7]) == (HOSTILE, "regression")
        assert page.locator("img, a, em, code").count() == 0
    assert len(requests) == 2


def test_an_unchecked_time_is_marked_and_moves_no_checked_mean(cli, make, store):
    store("a", make(speeds=[1] * 5), make(x=2))
    store("b", make(2e-3, speeds=[1] * 5), make(1e-6, x=2, checked=False))
    store("c", make(1e-6, x=2, checked=False))
    mean = first(cli("compare", "a", "b", "--json"))["geometric_mean"]
    assert (mean["ratio"], mean["cases"], mean["left_out"]) == (pytest.approx(2, rel=0.01), 1, 1)
    assert "1 shared case, leaving out 1 unchecked" in (shown := cli("compare", "a", "b").stdout)
    assert shown.count("s unchecked") == 1
    assert "over 1 shared, unchecked case" in cli("compare", "a", "c").stdout
