"""The shipped expression suites, through the command."""

import numpy as np
import pytest

from specc.compiler.targets import get_target

MODES = [f"{name}:{mode}" for name in ("numpy", "jax", "torch", "tensorflow") for mode in get_target(name).modes]


def figures(result):
    return {metric["name"]: metric["value"] for metric in result["metrics"]}


@pytest.mark.parametrize("mode", MODES)
def test_all_17_run_on_every_framework_in_every_mode(run_json, mode):
    results = run_json("builtin:linalg", "--framework", mode, "--size", "n=12", "--repeats", 1)["results"]
    assert [result["status"] for result in results] == ["ok"] * 17
    for result in results:
        assert ("operator.compile_time" in figures(result)) == (not mode.endswith("eager"))
        assert "negative.compile_time" not in figures(result)


def test_the_applications_run_and_show_the_plans_gain_and_error(run_json):
    results = run_json("builtin:applications", "--size", "n=150,m=40,k=6", "--repeats", 1)["results"]
    assert len(results) >= 12
    for result in results:
        (written,), (planned,) = result["samples"]["operator"], result["samples"]["positive"]
        assert figures(result)["plan_speedup"] == pytest.approx(written / planned)
        assert figures(result)["positive.error"] < 1e-12


def test_diagnose_times_the_plan_without_each_optimisation_that_it_uses(write_spec, run_json, stored):
    path = write_spec(expression="(A @ B + A @ B) @ x", optimize=["cse", "chain", "rewrite", "motion"])
    (result,) = run_json(path, "--diagnose", "--repeats", 3)["results"]
    assert [name for name in result["samples"] if name.startswith("without_")] == ["without_chain", "without_rewrite"]
    assert list(result["verdicts"]) == ["operator"]
    assert len(result["findings"]) == 2 and "without_chain.cost" in figures(result)
    assert all(variant["error"] <= variant["tolerance"] for variant in stored()[0]["variants"].values())


def test_a_fast_plan_that_falls_back_is_reported_with_the_flops_that_ran(write_spec, run_json, stored, tmp_path):
    np.save(tmp_path / "U.npy", np.eye(200, 5))
    np.save(tmp_path / "y.npy", np.eye(200)[0])
    operands = {"U": {"file": "U.npy"}, "y": {"file": "y.npy"}, "a": {"value": 3e-5, "properties": ["positive"]}}
    path = write_spec(operands=operands, expression="solve(a * eye(200) + U @ U.T, y)", optimize=["structure", "solve"])
    (result,) = run_json(path, "--repeats", 1)["results"]
    assert "its fallback was timed too" in result["message"]
    assert stored()[0]["variants"]["positive"]["flops"] > 200**3 / 3
