"""`specc import`, on small files in each tool's format."""

import json

import jsonschema
import pytest
from foreign_results import LAAB, MARK, NUMBA_BENCH, entry, mark, write_foreign

from specc.runtime.results.schema import result_schema


@pytest.fixture
def write(tmp_path):
    return lambda content, name="input": write_foreign(tmp_path / name, content)


@pytest.fixture
def imported(cli, write, stored):
    def run(content, *flags, name="input"):
        document = json.loads(cli("import", write(content, name), "--json", *flags).stdout)
        assert all(result["imported"] and not result["checked"] for result in document["results"])
        assert len(stored()) >= len(document["results"])
        for result in stored():
            jsonschema.validate(result, result_schema())
        return document["results"], {score["name"]: score["value"] for score in document["scores"]}

    return run


@pytest.mark.parametrize("text", [LAAB, "\ufeff" + LAAB.replace("\n", "\r\n")])
def test_laab_is_scored_by_the_formula_alone(imported, text):
    (gemm, syrk, mine), scores = imported(text)
    assert (gemm["spec"], gemm["framework"], gemm["case"]) == ("specs/linalg/gemm", "torch", {"n": 500})
    assert gemm["verdicts"] == {"operator": "fail", "matmul": "pass"}
    assert syrk["samples"] == {"positive": [0.5], "operator": [0.9], "negative": [1.0]}
    assert (mine["spec"], mine["status"]) == ("laab/mine", "error")
    assert scores == pytest.approx({"passed": 1, "failed": 1, "inconclusive": 0, "mean_loss": (0.025 + 0.8) / 2})


def test_numba_bench_has_one_sample_a_point(imported, tmp_path):
    results, _ = imported(NUMBA_BENCH)
    assert [result["samples"] for result in results] == [{"numpy": [4e-6]}, {"numpy": [8e-6]}, {"numba": [2e-6]}]
    assert {metric["name"]: metric["value"] for metric in results[2]["metrics"]}["speedup"] == 4
    assert results[0]["spec"] == "numba_bench/row_sums"
    results, _ = imported(NUMBA_BENCH, "--root=old", name="old/examples/sums/results.json")
    assert results[0]["spec"] == "examples/sums"


def test_openvx_mark_keeps_its_scores_and_gets_no_samples(imported):
    results, scores = imported(MARK)
    rates = {"vision_score": 200, "enhanced_vision_score": 7}
    by_category = {f"{name}.filters": rate for name, rate in rates.items()}
    assert scores == pytest.approx({**rates, **by_category, "framework_score": 1.5})
    assert [result["status"] for result in results] == ["ok"] * 4 + ["wrong", "skipped", "ok"]
    assert results[-1]["spec"] == "specs/openvx/framework/async_streaming"
    assert not any(result["samples"] for result in results)


def test_imports_render_inside_the_folder_and_compare(cli, write, tmp_path, page):
    files = [write(content, f"in/{index}") for index, content in enumerate([LAAB, NUMBA_BENCH, MARK])]
    cli("import", *files, "-o", "deep/out")
    cli("render", "deep/out")
    assert {path.name for path in (*tmp_path.iterdir(), *(tmp_path / "deep").iterdir())} == {"in", "deep", "out"}
    page.goto((tmp_path / "deep/out/index.html").as_uri())
    assert page.inner_text("body").count("imported and unchecked") >= 3
    cli("import", write(mark(entry("Box3x3", 200))), "-o", "faster")
    (contrast,) = json.loads(cli("compare", "deep/out", "faster", "--json").stdout)["comparisons"]
    assert contrast["geometric_mean"] == {
        "ratio": pytest.approx(0.5),
        "interval": None,
        "cases": 1,
        "checked": False,
        "left_out": 0,
    }
    score, _ = contrast["suites"][0]["scores"]
    assert (score["before"], score["after"]) == pytest.approx((100, 200))


def curve(**changes):
    return {**NUMBA_BENCH, "results": [{"category": [], "numpy": {"x": [1], "times": [1.0], **changes}}]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is not LAAB-Python's"),
        ({"format": 1}, "it is not LAAB-Python's"),
        ('{"openvx": \n[', "line 2, column 2: it is not JSON"),
        (LAAB.replace("0.9 s", "0,9 s"), "line 11: 'operator=0,9 s'"),
        (LAAB.replace("0.9 s", "0.000 s"), "line 11: operator is 0 s"),
        (LAAB + "LAAB_N=9", "mixes runs with LAAB_N=9 and LAAB_N=500"),
        (curve(times=[]), "results[0].numpy has 1 values of x, and 0 times"),
        (curve(times=[float("nan")]), "results[0].numpy.times cannot be nan"),
        (curve(times=[-1]), "which no call can take"),
        ({**NUMBA_BENCH, "created": "today"}, "created is 'today'"),
        ({**NUMBA_BENCH, "baseline": "NumPy"}, "the baseline 'NumPy' is none"),
        (mark(), "holds no results"),
        (mark(entry("Box3x3", 1, width="wide")), "results[0].width cannot be 'wide'"),
        (mark(entry("Box3x3", 1), entry("Box3x3", 2)), "Box3x3 twice"),
    ],
)
def test_a_bad_file_is_explained_and_nothing_is_stored(cli, write, tmp_path, content, cause):
    complaint = cli("import", write(LAAB.replace("PyTorch", "Jax"), "good"), write(content, "bad"), status=2).stderr
    assert "bad: " in complaint
    assert cause in complaint
    assert not (tmp_path / "out").exists()


def test_two_files_may_not_hide_each_other(cli, write):
    assert "each with its own --label" in cli("import", write(LAAB, "a"), write(LAAB, "b"), status=2).stderr
