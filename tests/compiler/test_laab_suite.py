"""The shipped suite: its references are derived, and are the ones that the LAAB paper wrote by hand."""

from importlib.resources import files

import numpy as np
import pytest
from formulas import array, assert_computes, evaluate

from specc.compiler import analyse, check_spec, compile_spec, variant_programs

N = 3000
GEMM, GEMV = 2 * N**3, 2 * N**2
# The FLOPs of the positive and of the negative reference.
SUITE = {
    "gemm": (GEMM, GEMM),
    "trmm": (GEMM / 2, GEMM),
    "syrk": (GEMM / 2, GEMM),
    "tridiagonal": (3 * GEMV, GEMM),
    "cse_sum": (GEMM, 2 * GEMM),
    "cse_product": (2 * GEMM, 3 * GEMM),
    "cse_unparenthesized": (2 * GEMM, 3 * GEMM),
    "cse_suboptimal": (4 * GEMV, 2 * GEMM),
    "chain_right_to_left": (2 * GEMV, GEMM),
    "chain_left_to_right": (2 * GEMV, GEMM),
    "chain_mixed": (3 * GEMV, GEMM),
    "factor_out": (GEMM, 2 * GEMM),
    "distribute": (3 * GEMV, GEMM),
    "transpose_law": (2 * GEMM, 3 * GEMM),
    "loop_invariant": (GEMM, 3 * GEMM),
    "partial_sum": (1, GEMV),
    "partial_product": (2 * N, GEMM),
}
FOLDER = files("specc.specs") / "linalg"


def load(name):
    return check_spec(str(FOLDER / f"{name}.yaml"))


def test_it_has_the_17_tests_and_derives_their_references():
    assert sorted(file.name for file in FOLDER.iterdir()) == sorted(f"{name}.yaml" for name in SUITE)
    assert not any(load(name).positive for name in SUITE)
    assert [name for name in SUITE if load(name).negative] == ["cse_suboptimal"]


@pytest.mark.parametrize("name", SUITE)
def test_flops_of_the_references(name):
    programs = variant_programs(analyse(load(name)), "jax")
    assert (programs["positive"].flops, programs["negative"].flops) == pytest.approx(SUITE[name], rel=0.01)


@pytest.mark.parametrize(
    ("name", "kernels"),
    [
        ("gemm", ["gemm"]),
        ("trmm", ["trmm"]),
        ("syrk", ["syrk", "mirror"]),
        ("tridiagonal", ["tridiagonal_product"]),
    ],
)
def test_the_first_group_runs_on_blas_whatever_is_under_test(name, kernels):
    positive = variant_programs(analyse(load(name)), "jax")["positive"]
    assert (positive.framework, positive.kernels) == ("numpy", kernels)


def test_chain_tests_probe_only_the_order_and_rewrites_avoid_the_slow_transpose():
    assert "H.T @ (H @ x)" in variant_programs(analyse(load("chain_right_to_left")), "jax")["positive"].source
    assert "((H @ x).T @ H).T" in variant_programs(analyse(load("distribute")), "jax")["positive"].source


@pytest.mark.parametrize("name", SUITE)
@pytest.mark.parametrize("framework", ["numpy", "jax"])
def test_every_callable_computes_the_formula(name, framework):
    compiled = compile_spec(load(name), framework, sizes={"n": 21})
    rng = np.random.default_rng(0)
    declared = compiled.problem.operands.values()
    operands = {each.name: array(each.shape, each.properties, rng).astype("float32") for each in declared}
    text = compiled.problem.spec.expression.value.strip()
    case = {"dtype": "float32", "expression": text + "\nY" * (name == "loop_invariant")}
    for function in (compiled.written, compiled.positive, compiled.negative):
        assert_computes(function, framework, case, operands, evaluate(case, operands))
