"""`specc run`, end to end."""

import sys
from importlib.util import find_spec
from statistics import median

import numpy as np
import pytest
from printed_results import metrics

from specc.compiler.targets import get_target
from specc.runtime.errors import CaseFailure
from specc.runtime.experiments import expression, load_experiment
from specc.runtime.experiments.interface import Options
from specc.runtime.measure import cache
from specc.runtime.results.machine import usable_cores
from specc.schema import SpecFile


def test_the_json_document_and_the_stored_result(write_spec, run_json, stored, tmp_path):
    write_spec(interfaces=["operator", "multi_dot"])
    document = run_json("chain.yaml", "--repeats", 4, "--label", "mine", "--dtype", "Float32", API_TOKEN="hunter2")
    (result,) = document["results"]
    assert list(document) == ["format", "run", "results", "scores"]
    assert (result["spec"], result["kind"], result["framework"]) == ("chain", "expression", "numpy")
    assert (result["case"], result["status"]) == ({"n": 150}, "ok")
    settings = {
        "mode": "eager",
        "device": "cpu",
        "threads": 1,
        "dtype": "float32",
        "cache": "warm",
        "label": "mine",
    }
    assert result["settings"] == settings
    assert {name: len(times) for name, times in result["samples"].items()} == dict.fromkeys(
        ["positive", "negative", "operator", "multi_dot"], 4
    )
    figures = metrics(result)
    assert figures["operator.time"] == median(result["samples"]["operator"])
    assert "operator.compile_time" not in figures
    scores = {score["name"]: score["value"] for score in document["scores"]}
    assert scores["passed"] + scores["failed"] + scores["inconclusive"] == 1
    assert scores.get("mean_loss") == figures.get("loss")

    (kept,) = stored()
    assert result.items() <= kept.items()
    negative = kept["variants"]["negative"]
    assert 0 < negative["error"] < negative["tolerance"]
    assert "def " in negative["source"]
    assert figures["negative.gflops"] == pytest.approx(negative["flops"] / figures["negative.time"] / 1e9)
    assert kept["provenance"]["versions"]["numpy"] == np.__version__
    assert "hunter2" not in str(kept)
    assert (tmp_path / "out" / "index.html").exists()


def test_a_wrong_reference_gets_no_time_and_no_score(write_spec, run_json):
    write_spec(expression="y = A @ B @ x", outputs=["y"], positive="y = A.T @ (B @ x)")
    document = run_json("chain.yaml", status=1)
    (result,) = document["results"]
    assert result["status"] == "wrong"
    assert all(part in result["message"] for part in ("positive reference", "y[", "true value", "off by"))
    assert (result["samples"], result["metrics"], result["verdict"], document["scores"]) == ({}, [], None, [])


def test_a_variant_that_changes_an_operand_is_wrong(write_spec, monkeypatch):
    # Starting a target would bind the threads of the process that runs the tests.
    monkeypatch.setattr(type(get_target("numpy")), "start", lambda *arguments: None)
    (case,) = load_experiment(SpecFile(write_spec(), "chain")).cases(Options())
    variant = expression.build(case)["operator"]
    call = variant.prepare()
    output = call()
    variant.finish(output)
    call.args[1][3, 3] += 1
    with pytest.raises(CaseFailure, match="the operator interface changes its operand B"):
        variant.finish(output)


def test_references_that_are_one_program_are_inconclusive(write_spec, specc):
    write_spec(positive="A @ (B @ x)", negative="A @ (B @ x)")
    done = specc("run", "chain.yaml")
    assert "0 passed, 0 failed, 1 inconclusive" in done.stdout
    assert "the same program" in done.stderr


def test_sweeps_over_sizes_and_threads_with_a_cold_cache(write_spec, specc, stored):
    write_spec(sizes={"n": [20, 30]})
    threads = sorted({1, min(2, usable_cores())})
    specc("run", "chain.yaml", "--threads", ",".join(map(str, threads)), "--cache", "cold", "--repeats", 2)
    assert [(r["settings"]["threads"], r["case"]["n"]) for r in stored()] == [(t, n) for t in threads for n in (20, 30)]
    for result in stored():
        assert set(result["provenance"]["threads_in_effect"].values()) == {result["settings"]["threads"]}
        assert {variant["calls_per_sample"] for variant in result["variants"].values()} == {1}


def test_a_cold_sample_flushes_before_its_one_call(monkeypatch):
    events = []
    monkeypatch.setattr(cache, "flush_caches", lambda: events.append("flush"))
    sampler = cache.ColdSampler()
    for _ in range(2):
        sampler.sample(lambda: events.append("call"))
    assert events == ["flush", "call"] * 2


def test_frameworks_side_by_side_with_compile_time_and_native_memory(write_spec, specc, stored):
    write_spec(sizes={"n": 800}, dtype="float32")
    done = specc("run", "chain.yaml", "--framework", "numpy,jax", "--mode", "jit", "--repeats", 1)
    assert any("numpy:eager" in line and "jax:jit" in line for line in done.stdout.splitlines())
    on_numpy, on_jax = map(metrics, stored())
    assert on_jax["operator.compile_time"] > 0
    assert "negative.compile_time" not in on_jax
    if sys.platform == "linux":
        for figures in (on_numpy, on_jax):
            assert figures["positive.peak_memory"] < 800 * 800 * 4 / 2 < figures["negative.peak_memory"]


@pytest.mark.skipif(find_spec("cupy") is not None, reason="needs a framework that is not installed")
def test_a_missing_framework_is_an_error_and_the_others_still_run(write_spec, run_json):
    write_spec()
    missing, present = run_json("chain.yaml", "--framework", "cupy,numpy", "--repeats", 1, status=1)["results"]
    assert (missing["status"], present["status"]) == ("error", "ok")
    assert "pip install" in missing["message"]


def test_a_run_in_which_nothing_could_run_fails(write_spec, run_json):
    write_spec(
        operands={"T": {"shape": ["n", "n"], "properties": ["tridiagonal"]}, "B": ["n", "n"]},
        expression="T @ B",
        interfaces=["tridiagonal_matmul"],
    )
    assert run_json("chain.yaml", status=1)["results"][0]["status"] == "skipped"


def test_a_case_that_cannot_fit_is_refused_by_its_size(write_spec, run_json):
    write_spec()
    refused, fitting = run_json("chain.yaml", "--size", "n=5000000,20", "--repeats", 1, status=1)["results"]
    assert (refused["status"], fitting["status"]) == ("error", "ok")
    assert "at n=5000000 this case needs about" in refused["message"]


def test_what_a_worker_prints_reaches_neither_the_protocol_nor_the_json(write_spec, run_json, tmp_path):
    write_spec()
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(
        "import os, sys\n"
        "if sys.orig_argv[-1].endswith('.worker'):\n"
        "    os.write(1, b'{\"value\": 0}\\nno newline')\n"
        "    sys.addaudithook(lambda event, _: event == 'exec' and os.write(1, b'chatter'))\n"
    )
    (tmp_path / "numpy.py").write_text("raise SystemExit('the current folder shadows a library')")
    document = run_json("chain.yaml", "--repeats", 1, PYTHONPATH=str(tmp_path / "site"))
    assert document["results"][0]["status"] == "ok"


def test_data_files_are_used_and_covered_by_the_fingerprint(write_spec, run_json, tmp_path):
    write_spec(operands={"A": ["n", "n"], "B": {"file": "B.npy"}, "x": ["n", 1]}, sizes={"n": 5})
    fingerprints = []
    for value in (1, 1, 2):
        np.save(tmp_path / "B.npy", np.full((5, 5), value))
        fingerprints.append(run_json("chain.yaml", "--repeats", 1)["results"][0]["fingerprint"])
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]
