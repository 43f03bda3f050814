"""Inverses become the solves that the declarations allow, and a failure is never silent."""

import subprocess
import sys

import numpy as np
import pytest
from formulas import assert_all_agree, data, spec

from specc.compiler import analyse, check_spec, compile_spec, explain

N, K = 200, 20
M, V, TALL, WIDE = (N, N), (N,), (N, K), (K, N)
SPD = (*M, "spd")
FACTORISATIONS = {"potrf", "getrf", "gttrf", "potri", "getri", "trtri", "inv", "solve"}


def positive(case, framework="numpy"):
    return explain(analyse(check_spec(case)), framework).positive


def factorisations(case, framework="numpy"):
    return [kernel for kernel in positive(case, framework).kernels if kernel in FACTORISATIONS]


@pytest.mark.parametrize(
    ("properties", "solving", "inverting"),
    [
        ((), ["getrf"], ["getrf", "getri"]),
        (("symmetric",), ["getrf"], ["getrf", "getri"]),
        (("spd",), ["potrf"], ["potrf", "potri"]),
        (("spsd",), ["potrf"], ["potrf", "potri"]),
        (("lower_triangular",), [], ["trtri"]),
        (("diagonal",), [], []),
        (("orthogonal",), [], []),
        (("tridiagonal",), ["gttrf"], None),
    ],
)
def test_the_property_picks_the_solver_and_one_factorisation_serves_all(properties, solving, inverting):
    uses = spec("inv(A) @ x + solve(A.T, y) * (x @ inv(A))", A=(*M, *properties), x=V, y=V)
    assert factorisations(uses) == solving
    assert factorisations(uses | {"optimize": ["solve"]}) == solving
    assert inverting is None or factorisations(spec("inv(A)", A=(*M, *properties))) == inverting
    if properties != ("spsd",):
        assert_all_agree(uses)


def test_definiteness_is_inferred_through_products_sums_and_inverses():
    operands = {"X": TALL, "S": SPD, "R": (*M, "symmetric"), "y": (K,)}
    assert factorisations(spec("inv(X.T @ inv(S) @ X) @ y", **operands)) == ["potrf", "potrf"]
    assert factorisations(spec("inv(X.T @ R @ X) @ y", **operands)) == ["getrf"]
    assert factorisations(spec("inv(eye(20) - X.T @ X) @ y", **operands)) == ["getrf"]
    # Semidefinite is not enough for a determinant: nothing says that it is nonsingular.
    assert factorisations(spec("logdet(X.T @ X)", **operands)) == []
    assert factorisations(spec("logdet(X.T @ X) + y @ inv(X.T @ X) @ y", **operands)) == ["potrf"]


def test_only_a_positive_diagonal_gets_a_square_root():
    assert "sqrt" in positive(spec("X.T @ D @ X", X=TALL, D=(*M, "diagonal", "positive"))).kernels
    assert positive(spec("X.T @ D @ X", X=TALL, D=(*M, "diagonal"))).kernels == ["multiply", "gemmt", "mirror"]


@pytest.mark.parametrize("framework", ["numpy", "jax"])
def test_a_gaussian_process_never_forms_its_covariance(framework):
    formula = "C = S + eye(200)\nv = diag(P - B.T @ inv(C) @ B)\nl = logdet(C) + y @ solve(C, y)"
    case = spec(formula, outputs=["v", "l"], S=SPD, P=(500, 500, "spd"), B=(N, 500), y=V)
    assert factorisations(case, framework) == ["potrf"]
    assert all(call.shape != (500, 500) for call in positive(case, framework).plan.steps)


CHEAP = {
    "Woodbury": ("inv(a * eye(200) + U @ U.T) @ x", 3 * N * K**2),
    "Woodbury, unsymmetric": ("solve(D + U @ W, x)", 5 * N * K**2),
    "push-through": ("inv(U @ U.T + a * eye(200)) @ U @ y", 3 * N * K**2),
    "push-through, from the right": ("y @ U.T @ inv(U @ U.T + D)", 3 * N * K**2),
    "Sherman-Morrison": ("inv(D + outer(x, x)) @ x", 40 * N),
    "determinant lemma": ("logdet(D + U @ U.T)", 3 * N * K**2),
    "information form": ("inv(inv(S) + U @ U.T) @ x", 3 * N**2 * K),
    "an inlined low-rank definition": ("P = U @ W\n(eye(200) - P) @ S @ (eye(200) - P).T", 6 * N**2 * K),
    "determinant lemma, unsymmetric": ("logdet(eye(200) + U @ W)", 3 * N * K**2),
    "Woodbury on a triangular matrix": ("solve(L + U @ W, x)", 2 * N**2 * K),
    "change of basis": ("inv(Q @ D @ Q.T + a * eye(200)) @ x * logdet(Q @ D @ Q.T)", 5 * N**2),
    "broadcast weights": ("(S @ Q * x) @ x + (Q / x[:, None]).T @ S @ x", 9 * N**2),
    "diagonal blocks": ("B = block([[S, 0 * S], [0 * S, D]])\nlogdet(B) + trace(B)", N**3 // 3 + 20 * N),
    "cancellation": ("S @ inv(S) @ inv(inv(S)) @ x", 2 * N**2),
    "an inverse of a product": ("inv(S @ D @ S) @ x", N**3 // 3 + 5 * N**2),
}
OPERANDS = {"U": TALL, "W": WIDE, "S": SPD, "D": (*M, "diagonal", "positive"), "a": ("positive",), "x": V, "y": (K,)}
OPERANDS |= {"L": (*M, "lower_triangular"), "Q": (*M, "orthogonal")}


@pytest.mark.parametrize("name", CHEAP)
def test_identities_make_it_cheap(name):
    formula, most = CHEAP[name]
    assert positive(spec(formula, **OPERANDS)).flops <= most
    assert_all_agree(spec(formula, **OPERANDS))


@pytest.mark.parametrize("framework", ["numpy", "jax", "torch:eager", "tensorflow"])
@pytest.mark.parametrize(
    ("properties", "matrix"),
    [
        (("spd",), [[1, 1], [1, 1]]),
        ((), [[1, 2], [2, 4]]),
        (("lower_triangular",), [[1, 0], [2, 0]]),
        (("diagonal",), [[1, 0], [0, 0]]),
    ],
)
@pytest.mark.parametrize("formula", ["inv(A) @ x", "inv(A)"])
def test_a_failed_factorisation_raises(framework, properties, matrix, formula):
    function = compile_spec(spec(formula, A=(2, 2, *properties), x=(2,)), framework).positive
    with pytest.raises(np.linalg.LinAlgError, match=r"singular|not positive.definite|not invertible"):
        function(A=np.array(matrix, float), x=np.array([1.0, 3.0]))


def test_a_shortcut_that_fails_falls_back():
    """The author never inverts S, so a Cholesky factor that does not exist is the planner's problem."""
    case = spec("A @ S @ A.T", A=M, S=SPD)
    assert "potrf" in positive(case).kernels
    operands = data(case)
    operands["S"][-1, :] = operands["S"][:, -1] = 0
    assert_all_agree(case, operands=operands)


def test_the_same_spec_gives_the_same_plan_in_any_process():
    case = spec(CHEAP["an inlined low-rank definition"][0] + " + inv(D + U @ W)", **OPERANDS)
    code = f"from specc.compiler import *; print(explain(analyse(check_spec({case!r}))).positive.source)"
    for seed in "12":
        printed = subprocess.check_output([sys.executable, "-c", code], env={"PYTHONHASHSEED": seed}, text=True)
        assert printed.strip() == positive(case).source.strip()
