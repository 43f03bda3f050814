"""The flags of numba_bench, on every kind of spec."""

import json

import pytest


def specs(document):
    return {result["spec"] for result in document["results"]}


def test_words_select_by_substring_and_paths_mean_themselves(write_benchmark, write_spec, run_json, specc, tmp_path):
    for folder in ("sum", "suite/cumsum"):
        write_benchmark(folder=folder)
    write_spec()
    assert specs(run_json("--verify-only")) == {"chain", "sum", "suite/cumsum"}
    assert specs(run_json("--verify-only", "sum")) == {"sum"}
    assert specs(run_json("--verify-only", "--root=suite", "um")) == {"cumsum"}
    assert "no spec under" in specc("run", "sum", "product", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_only_what_is_missing_or_out_of_date_runs_again(write_benchmark, write_spec, run_json, specc, tmp_path):
    home = write_benchmark("import helper", ["double", {"name": "other", "function": "impl.py:double"}])
    (home / "helper.py").write_text("")
    write_spec()
    quick = "--repeats=1", "--run-only", "-s"
    assert len(run_json(*quick, "--implementation=other")["results"]) == 4
    assert [result["framework"] for result in run_json(*quick)["results"]] == ["double"] * 3
    assert run_json(*quick)["results"] == []
    (home / "helper.py").write_text("CHANGED = True")
    assert specs(run_json(*quick)) == {"doubling"}

    assert not (tmp_path / "out/index.html").exists()
    (home / "impl.py").unlink()
    specc("run", "--plot-only", "--url-root=https://example.org/tree/")
    assert 'href="https://example.org/tree/doubling"' in (tmp_path / "out/doubling/results.html").read_text()
    assert 'href="https://example.org/tree/chain.yaml"' in (tmp_path / "out/chain/results.html").read_text()
    (tmp_path / "out/index.html").write_text("mine")
    assert "incomplete" in specc("run", "--plot-only", status=1).stderr


def test_an_edit_to_the_package_under_test_is_measured(write_benchmark, specc, tmp_path, stored):
    write_benchmark("import mine")
    (tmp_path / "library/mine").mkdir(parents=True)
    for text, results in [("", 3), ("", 3), ("CHANGED = True", 6)]:
        (tmp_path / "library/mine/core.py").write_text(text)
        specc("run", "--repeats=1", "--run-only", "-s", PYTHONPATH=str(tmp_path / "library"))
        assert len(stored()) == results


def test_a_rerun_hides_nothing_and_seeds_share_no_speedup(write_benchmark, specc, tmp_path):
    write_benchmark(names=["double", {"name": "other", "function": "impl.py:double", "requires": ["fpga"]}])

    def exported(*flags):
        specc("run", "--repeats=1", *flags)
        return json.loads((tmp_path / "out/doubling/results.json").read_text())["results"][0].keys() - {"category"}

    assert exported("-r", "fpga") == exported() == {"double", "other"}
    assert exported("-r", "fpga", "--implementation=other", "--seed=1") == {"other"}


@pytest.mark.parametrize("where", [[], ["--cluster=local"]])
def test_a_resumed_run_scores_the_whole_suite(write_spec, run_json, where):
    quick = "--repeats=1", "--run-only", "-s", *where
    run_json(write_spec(), "--size=n=10,20", *quick)
    document = run_json("--size=n=10,20,30", *quick)
    assert len(document["results"]) == 1
    assert sum(score["value"] for score in document["scores"] if score["name"] != "mean_loss") == 3


def test_a_rerun_is_rated_against_the_stored_baseline(write_benchmark, run_json):
    write_benchmark(names=["double", {"name": "other", "function": "impl.py:double"}])
    quick = "--repeats=1", "--run-only", "-s"
    baselines, others = (run_json(*quick, *flags)["results"] for flags in (["--implementation=double"], []))
    for baseline, other in zip(baselines, others, strict=True):
        (speedup,) = (metric["value"] for metric in other["metrics"] if metric["name"] == "speedup")
        assert speedup == baseline["samples"]["double"][0] / other["samples"]["other"][0]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "--plot-only", "--run-only"], "cannot go with --run-only"),
        (["run", "--implementation=triple"], "choose from double"),
        (["run", "--framework=jax"], "--framework affects no spec"),
        (["run", "--url-root=javascript:alert(1)"], "must start with https://"),
        (["explain", "doubling"], "no plans"),
    ],
)
def test_a_bad_call_is_refused(write_benchmark, specc, arguments, said):
    write_benchmark()
    assert said in specc(*arguments, status=2).stderr


def test_validate_runs_no_code_and_loads_no_array_library(write_benchmark, specc, tmp_path):
    write_benchmark("open('ran', 'w')")
    imports = specc("validate", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "specc.schema" in imports
    assert "| numpy\n" not in imports.replace("  ", "").replace("|numpy", "| numpy")
    assert not (tmp_path / "ran").exists()
