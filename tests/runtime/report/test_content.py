"""What reports say: which results, in which figure, with which warnings."""

import csv
import json
import shlex
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from stored_results import CHAIN, GRAPH_TEXT, STORED, changed, function_result, graph_result, rerun

from specc.runtime.report.concerns import concerns
from specc.runtime.report.drawing import draw
from specc.runtime.report.history import histories, shown_results
from specc.runtime.report.mathml import typeset
from specc.runtime.report.reproduce import command
from specc.runtime.report.site import render_site
from specc.runtime.report.summary import tables
from specc.runtime.report.text import gist, markdown_paragraph
from specc.runtime.results.model import Metric, VariantRecord
from specc.runtime.results.store import read_results

ELSEWHERE = replace(CHAIN.provenance.machine, host="elsewhere")


def test_a_rerun_hides_only_its_own_case_on_its_own_machine():
    other, again, abroad = STORED["distribute"], rerun(CHAIN, 2), rerun(CHAIN, 3, machine=ELSEWHERE)
    shown = shown_results([CHAIN, other, again, abroad])
    assert shown == [other, again, abroad]
    assert [table.host for table in tables(shown)] == [CHAIN.provenance.machine.host, "elsewhere"]


def test_an_unchecked_time_is_in_no_mean(tmp_path):
    def fast(name, x, seconds, checked):
        return changed(function_result(name, x, seconds), checked=checked)

    results = [function_result(x=10), function_result(x=20), fast("some", 10, 5e-4, True)]
    render_site([*results, fast("some", 20, 1e-6, False), fast("none", 10, 1e-6, False)], tmp_path)
    assert "| **Geometric mean** | | 1.00× | 2.00× on 1 of 2 inputs |  |" in (tmp_path / "report.md").read_text()


def test_a_generator_that_failed_is_overruled_by_a_later_run():
    failed, later = changed(function_result(), case={}, status="error"), rerun(function_result(), 2)
    assert shown_results([failed]) == [failed]
    assert shown_results([failed, later]) == [later]


def test_two_versions_of_a_spec_share_no_table():
    edited = rerun(CHAIN, 2, framework="jax", text=CHAIN.about.text + "# edited")
    arranged = [(table.is_outdated, [each.results for each in table.columns]) for table in tables([CHAIN, edited])]
    assert arranged == [(False, [[edited]]), (True, [[CHAIN]])]


def test_a_score_says_when_it_mixes_versions_of_its_framework():
    old, new = (changed(CHAIN, spec=version, versions={"numpy": version}) for version in ("1.26", "2.0"))
    assert tables([old, new])[0].columns[0].caveats == ["mixes versions 1.26, 2.0"]


def test_history_says_what_changed_and_joins_no_two_versions_of_a_spec():
    first, upgraded = rerun(CHAIN, 1, versions={"numpy": "1"}), rerun(CHAIN, 2, versions={"numpy": "2"})
    (history,) = histories([first, upgraded, rerun(upgraded, 3, text="edited")])
    (entries,) = history.series.values()
    assert [entry.changes for entry in entries] == ["", "numpy 1 → 2", "the spec"]
    assert [trace["y"] for trace in history.figure()["data"]] == [[CHAIN.metric("time")] * count for count in (2, 1)]


def test_noise_is_in_the_quartiles_and_not_in_one_outlier():
    outlier, wide = (changed(CHAIN, samples={"operator": own}) for own in ([1, 1, 1, 1, 9], [1, 1, 2, 3, 3]))
    (noisy,) = concerns([outlier, wide])
    assert noisy.cases == [(wide, "the quartiles of operator are 100% of its median apart")]


@pytest.mark.parametrize("result", [CHAIN, graph_result(), function_result()], ids=lambda result: result.kind)
def test_a_busy_machine_and_an_import_are_marked_in_every_format(result, tmp_path):
    names = ["index.html", f"{result.spec}/results.html", "report.md"]
    marks = ["ran while other processes were using the machine", "imported and unchecked"]
    for marked in (False, True):
        render_site([changed(result, busy=marked, imported="a tool" if marked else None)], tmp_path)
        assert {mark in (tmp_path / name).read_text() for name in names for mark in marks} == {marked}
        row = next(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
        assert ("busy" in row["flags"], row["imported"] == "a tool") == (marked, marked)


def test_the_csv_has_a_row_for_each_metric_and_for_a_failure(tmp_path):
    render_site(list(STORED.values()), tmp_path, formats=["csv"])
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert [(row["spec"], row["metric"], float(row["value"])) for row in rows if row["metric"]] == [
        (result.spec, metric.name, metric.value) for result in STORED.values() for metric in result.metrics
    ]
    assert [row["status"] for row in rows if not row["metric"]] == ["wrong"]
    assert json.loads(rows[0]["case"]) == next(iter(STORED.values())).case


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", '=a,"b"\nc'])
def test_no_csv_cell_is_a_formula(text, tmp_path):
    result = changed(CHAIN, spec=text, label=text, metrics=[Metric(text, -1.5, text, False)])
    render_site([result], tmp_path, formats=["csv"])
    with (tmp_path / "results.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert [row[name] for name in ("spec", "label", "metric", "unit", "value")] == [f"'{text}"] * 4 + ["-1.5"]


@pytest.mark.parametrize("result", [CHAIN, graph_result(), function_result()], ids=lambda result: result.kind)
def test_users_text_stays_text_in_markdown(result, tmp_path):
    text = "a|b <img src=x> [c](http://d) *e* ``` \n```\n# f"
    spec = json.dumps({"expression": text})
    hostile = changed(result, name=text, description=text, label=text, xlabel=text, text=spec, findings=[text])
    render_site([hostile, changed(hostile, spec="other", status="error", message=text)], tmp_path, formats=["markdown"])
    page = MarkdownIt("commonmark").enable("table").render((tmp_path / "report.md").read_text())
    assert " ".join(text.split()) in unescape(page)
    assert [page.count(tag) for tag in ("<img", "<em>e", "<h1>", "<a ", "<p>|")] == [0, 0, 1, 1, 0]


def test_markdown_has_the_scores_and_each_interfaces_times(tmp_path):
    render_site(list(STORED.values()), tmp_path, formats=["markdown"])
    report = (tmp_path / "report.md").read_text()
    mean = (CHAIN.metric("loss") + STORED["distribute"].metric("loss")) / 2
    assert f"| 1 | 1 | 0 | 1 | {mean:.3f} |" in report
    assert f"| operator | fail | {CHAIN.metric('operator.loss'):.3f} |" in report


def test_the_command_measures_the_same_case_again(specc, write_spec, tmp_path):
    path = write_spec("my chain")
    flags = ["--size=n=20", "--dtype=float32", "--repeats=2", "--seed=3", "--label=-it's $mine"]
    specc("run", path.name, *flags, "--run-only")
    (first,) = read_results(tmp_path / "out").results
    specc(*shlex.split(command(first))[1:], "--run-only")
    _, second = read_results(tmp_path / "out").results
    assert (second.identity(), second.provenance.seed, second.provenance.repeats) == (first.identity(), 3, 2)


def test_the_commands_of_graphs_and_functions():
    graph = changed(graph_result("openvx"), place="edges.yaml", mode="graph", label="mine, rocm-3f9a1c", repeats=None)
    assert command(graph) == (
        "specc run edges.yaml --framework openvx:graph --openvx-lib PATH/TO/libopenvx.so --resolution 640x480 "
        "--threads 2 --label mine"
    )
    text = "implementations: [{name: fast, requires: [gpu]}]"
    function = changed(function_result("fast"), place="doubling", text=text, repeats=None)
    assert command(function) == "specc run doubling --implementation plain,fast --resources gpu --threads 2"
    assert command(changed(function, imported="numba_bench")) is None


@pytest.mark.parametrize(
    ("formula", "read"),
    [
        ("A @ B @ x", "ABx"),
        ("A @ (B @ x)", "A(Bx)"),
        ("A - (B - C)", "A−(B−C)"),
        ("(A + B).T @ inv(A @ B)", "(A+B)T(AB)−1"),
        ("A * B @ C", "(A∗B)C"),
        ("A @ -B", "A(−B)"),
        ("-(A + B)", "−(A+B)"),
        ("sum(A[1:, 0], axis=0)", "sum(A1:,0,axis=0)"),
        ("y = alpha * x", "y←α∗x"),
    ],
)
def test_a_typeset_formula_keeps_its_grouping(formula, read):
    ((_, line),) = typeset(formula)
    assert "".join(ElementTree.fromstring(line).itertext()) == read


def test_a_drawing_has_the_nodes_that_run_and_their_arrows():
    drawing = draw(GRAPH_TEXT)
    assert {box.label: [source.label for source in box.sources] for box in drawing.boxes} == {
        "src": [],
        "gaussian3x3": ["src"],
        "sobel3x3": ["gaussian3x3"],
        "magnitude": ["sobel3x3"],
        "convert_depth": ["magnitude"],
        "add": ["convert_depth", "src"],
        "edges": ["add"],
    }
    assert len(drawing.arrows) == 7


def test_a_loop_is_unrolled_unless_it_is_too_long_to_draw():
    text = "inputs: {a: U8}\noutputs: [b]\ngraph: |\n  b = a\n  for i in range(%d):\n    b = box3x3(b)\n"
    assert [box.label for box in draw(text % 2).boxes] == ["a", "box3x3", "box3x3", "b"]
    assert draw(text % 2000) is None


def test_a_description_keeps_its_code_spans_and_nothing_else():
    page = MarkdownIt("commonmark").render(markdown_paragraph("`A @ <B>` is `` <i> `x`` <u> \\ `<b>` *y*"))
    assert page == "<p><code>A @ &lt;B&gt;</code> is `` &lt;i&gt; `x`` &lt;u&gt; \\ <code>&lt;b&gt;</code> *y*</p>\n"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "refused\n{0}AssertionError: \nArrays are not equal\n\n DESIRED: array([1,\n   2])",
            "refused: AssertionError: Arrays are not equal",
        ),
        ("f raised KeyError\n{0}OSError\n\nDuring handling:\n\n{0}KeyError: 'a'", "f raised KeyError: 'a'"),
        ("killed by SIGSEGV; its last output was:\n{0}ValueError: printed earlier", "killed by SIGSEGV"),
        ("one\ntwo", "one"),
    ],
)
def test_a_failure_is_summed_up_by_its_cause(message, expected):
    assert gist(message.format('Traceback (most recent call last):\n  File "a.py", line 1\n    f()\n')) == expected


def test_only_a_time_is_marked_as_disturbed():
    crowded = changed(function_result(), busy=False, variants={"plain": VariantRecord(crowded=True)})
    skipped = changed(function_result("gpu"), busy=True, status="skipped", samples={})
    assert [(concern.name, len(concern.cases)) for concern in concerns([crowded, skipped])] == [("crowded", 1)]


def test_a_benchmarks_earlier_version_is_named(tmp_path):
    render_site([rerun(function_result("gone"), 1, digest="a"), rerun(function_result(), 2, digest="b")], tmp_path)
    for name in ("index.html", "report.md", "doubling/results.html"):
        assert (tmp_path / name).read_text().count("earlier version of the spec") == 1


def test_an_x_that_no_float_holds_is_a_label(tmp_path):
    render_site([function_result(), function_result(x=2**2048)], tmp_path)
    assert "Seconds a call" in (tmp_path / "doubling/results.html").read_text()
