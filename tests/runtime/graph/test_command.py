"""Graph specs through the command line."""

import os
from pathlib import Path
from statistics import geometric_mean, median

import click
import pytest
import yaml
from openvx_cases import needs_library
from printed_results import metrics

from specc.runtime.cli.run import run
from specc.runtime.cli.selection import select_jobs
from specc.runtime.errors import BadCall
from specc.runtime.experiments.graph.engines import library_label
from specc.runtime.experiments.interface import Options

FRAMEWORK = "builtin:openvx/framework"
QUICK = "--resolution", "96x64", "--repeats", "3", "--framework-chain-depths", "1,2"
BLUR = {"kind": "graph", "name": "Blur", "inputs": {"src": "U8"}, "graph": "box3x3(gaussian3x3(src))"}


@pytest.fixture
def write_graph(tmp_path):
    def write(stem="blur", **changes):
        path = tmp_path / f"{stem}.yaml"
        path.write_text(yaml.safe_dump({**BLUR, "resolutions": ["96x64"], **changes}))
        return path

    return write


@pytest.fixture
def selected(tmp_path, write_graph, write_spec):
    write_spec()
    write_graph(category="filters", scenarios=["throughput", "graph_dividend"])
    write_graph("least", name="Min", graph="min(src, src)")

    def select(*paths, **flags):
        with click.Context(run):
            jobs = select_jobs(paths or [str(tmp_path)], tmp_path, tmp_path / "out", Options(**flags))
        return sorted({f"{Path(case.spec).name} {case.case.get('scenario', case.framework)}" for _, case in jobs})

    return select


def by_spec(document):
    return {Path(result["spec"]).name: result for result in document["results"]}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({}, ["blur graph_dividend", "blur throughput", "chain numpy", "least throughput"]),
        ({"feature_sets": ["vision"]}, ["blur throughput"]),
        ({"feature_sets": ["enhanced_vision"]}, ["least throughput"]),
        ({"feature_sets": ["framework"]}, ["blur graph_dividend"]),
        ({"feature_sets": ["all"]}, ["blur throughput", "least throughput"]),
        ({"feature_sets": ["everything"]}, ["blur graph_dividend", "blur throughput", "least throughput"]),
        ({"categories": ["framework_dividend"]}, ["blur graph_dividend"]),
        ({"categories": ["filters"], "feature_sets": ["all"]}, ["blur throughput"]),
        ({"kernels": ["min"]}, ["least throughput"]),
        ({"frameworks": [("tensorflow", None)]}, ["chain tensorflow"]),
        ({"frameworks": [("opencv", None)]}, ["blur graph_dividend", "blur throughput", "least throughput"]),
    ],
)
def test_selection(selected, flags, expected):
    assert selected(**flags) == expected


def test_openvx_marks_names_select_the_shipped_specs(selected):
    names = ["GraphDividend_MixedFilters", "Async_Single_Box3x3_x4"]
    assert selected(FRAMEWORK, kernels=names) == ["async_streaming async_streaming", "dividend_mixed graph_dividend"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"feature_sets": ["visoin"]}, "no feature set 'visoin': choose from vision"),
        ({"categories": ["filters", "colour"]}, "--category colour selects no spec here: choose from"),
        ({"kernels": ["Max"]}, "--kernel Max selects no spec here: choose from Blur, Min"),
        ({"kernels": ["Min"], "feature_sets": ["vision"]}, "leave no case"),
        ({"frameworks": [("tensorflow", None)], "kernels": ["Min"]}, "leave no case"),
        ({"frameworks": [("halide", "jit")]}, "halide has no mode 'jit'"),
        ({"frameworks": [("openvx", None)]}, "needs a library"),
        ({"chain_depths": [2]}, "--framework-chain-depths affects no spec here"),
        ({"sizes": {"width": [20_000]}}, "--size: a width or a height"),
    ],
)
def test_flags_that_select_nothing_are_errors(selected, monkeypatch, flags, message):
    monkeypatch.delenv("SPECC_OPENVX_LIB", raising=False)
    with pytest.raises(BadCall, match=message):
        selected(**flags)


def test_two_libraries_never_share_a_label():
    one, other = (library_label(Path(f"/{top}/vendor/lib/libopenvx.so")) for top in ("opt", "usr"))
    assert one != other
    assert one.startswith("vendor-")


def test_list_framework(specc):
    listed = specc("run", "--list-framework").stdout
    assert "graph_dividend" in listed
    assert "framework_compile" in listed
    assert "throughput" not in listed


def test_a_bad_resolution_is_explained(specc, write_graph):
    assert "is not a resolution" in specc("run", write_graph(), "--resolution", "huge", status=2).stderr


def test_an_engine_without_graphs_skips_what_it_lacks(run_json):
    document = run_json(FRAMEWORK, "--framework", "numpy", *QUICK)
    results = by_spec(document)
    assert document["scores"] == []
    assert results["verify_chain"]["status"] == "skipped"
    assert results["verify_chain"]["message"] == "numpy has no verify step"
    dividend = results["dividend_mixed"]
    assert {"sum_immediate_ms", "node3_median3x3_ms"} <= metrics(dividend).keys()
    assert "graph_speedup" not in metrics(dividend)
    assert "no graph_speedup" in dividend["findings"][0]


def test_a_users_graph_on_halide_with_its_scores_and_page(run_json, write_graph, tmp_path):
    pytest.importorskip("halide")
    scenarios = ["throughput", "graph_dividend", "verify_chain", "parallel_branches", "async_streaming"]
    document = run_json(write_graph(name="<script>alert(1)</script>", scenarios=scenarios), *QUICK)
    assert [(each["framework"], each["status"]) for each in document["results"]] == [("halide", "ok")] * 5
    throughput, *others = document["results"]
    assert throughput["samples"].keys() == {"positive", "negative"}
    rate = 96 * 64 / 1e6 / median(throughput["samples"]["positive"])
    assert metrics(throughput)["megapixels_per_sec"] == pytest.approx(rate)
    found = {name: value for result in others for name, value in metrics(result).items()}
    ratios = [
        found[name] for name in ("graph_speedup", "virtual_dividend", "parallelism_efficiency", "concurrency_speedup")
    ]
    assert document["scores"][0]["value"] == pytest.approx(geometric_mean(ratios))
    assert len(document["scores"][0]["covers"]) == 4
    page = (tmp_path / "out" / "index.html").read_text()
    assert "Adjusted Framework Score" in page
    page += (tmp_path / "out" / document["results"][0]["spec"] / "results.html").read_text()
    assert "n2_verify_ms" in page
    assert "<script>alert" not in page


def test_the_terminal_puts_engines_side_by_side(specc, write_graph):
    pytest.importorskip("cv2")
    printed = specc("run", write_graph(name="[red]Blur\x1b[2J"), "--framework", "numpy,opencv", "--repeats", 1).stdout
    (row,) = (line.split() for line in printed.splitlines() if "megapixels_per_sec" in line)
    assert len(row) == 4
    assert "[red]Blur" in printed
    assert "\x1b" not in printed


def test_a_file_that_is_no_library_fails_the_run_with_the_cause(specc, write_graph, tmp_path):
    (library := tmp_path / "libopenvx.so").write_text("not a library")
    assert "cannot be loaded" in specc("run", write_graph(), "--openvx-lib", library, status=1).stderr


@needs_library
def test_every_scenario_runs_on_a_library_or_names_the_missing_extension(run_json):
    # AMD's waits return early the more often, the busier the machine is.
    document = run_json(FRAMEWORK, "--framework", "openvx", *QUICK, "--repeats", 9)
    results = by_spec(document)
    for name, function in (("nn_graph", "vxConvolutionLayer"), ("pipelined_streaming", "vxSetGraphScheduleConfig")):
        result = results.pop(name)
        assert result["status"] == "ok" or function in result["message"]
    assert {result["status"] for result in results.values()} == {"ok"}
    assert metrics(results["context_lifecycle"])["leaked_references"] == 0
    assert [len(score["covers"]) for score in document["scores"]] == [6, 6]


@needs_library
def test_a_specs_own_kernel_is_skipped_on_a_library(run_json, write_graph):
    kernels = {"invert": {"inputs": ["p"], "output": "U8", "formula": "255 - p"}}
    spec = write_graph(kernels=kernels, graph="invert(src)")
    (result,) = run_json(spec, "--openvx-lib", os.environ["SPECC_OPENVX_LIB"], status=1)["results"]
    assert (result["framework"], result["status"]) == ("openvx", "skipped")
    assert "invert is the spec's own kernel" in result["message"]


def test_a_spec_that_cannot_exist_at_a_size_is_skipped_in_a_suite(run_json, write_graph):
    write_graph("colour", inputs={"src": "RGB"}, graph="color_convert(src, to='IYUV')")
    results = by_spec(run_json(write_graph().parent, "--resolution", "33x21", "--verify-only"))
    assert (results["blur"]["status"], results["colour"]["status"]) == ("ok", "skipped")
    assert "cannot be IYUV 33×21" in results["colour"]["message"]


def test_a_lone_spec_that_cannot_exist_at_a_size_is_an_error(specc, write_graph):
    path = write_graph(inputs={"src": "RGB"}, graph="color_convert(src, to='IYUV')")
    assert "use an even width" in specc("run", path, "--resolution", "33x21", status=2).stderr
