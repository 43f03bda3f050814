"""The check, against NumPy running the same text."""

import numpy as np
import pytest
from scipy.linalg import solve

from specc.compiler import analyse, check_spec
from specc.runtime.experiments.expression.check import Mismatch
from specc.runtime.experiments.expression.inputs import make_inputs

N = 100  # Large enough for products to be probed.
OPERANDS = {
    **{name: ["n", "n"] for name in "AB"},
    "X": ["n", 70],
    "S": {"shape": ["n", "n"], "properties": ["spd"]},
    "v": ["n"],
    "c": ["n", 1],
    "s": [],
}
NUMPY = {
    "np": np,
    **{name: getattr(np, name) for name in ("outer", "diag", "trace", "sum", "mean", "block", "exp", "log", "sqrt")},
    **{name: getattr(np.linalg, name) for name in ("inv", "solve", "cholesky", "norm")},
    "logdet": lambda matrix: np.linalg.slogdet(matrix)[1],
}


def prepare(program, dtype="float32", seed=0, n=N, operands=OPERANDS, **keys):
    """The checker, and what NumPy gives in that dtype."""
    spec = {"sizes": {"n": n}, "operands": operands, "expression": program, "dtype": dtype, **keys}
    inputs = make_inputs(analyse(check_spec(spec)), seed)
    names = {name: values.astype(dtype) for name, values in inputs.operands.items()}
    scope = {**NUMPY, **names, "n": n, "eye": lambda *shape: np.eye(*shape, dtype=dtype)}
    *statements, last = program.splitlines()
    exec("\n".join(statements), scope)
    return inputs.checker, np.array(eval(last, scope), dtype), names


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "program",
    [
        "A.T @ B",
        "np.dot(np.transpose(X), A).dot(np.matmul(B.transpose(), v))",
        "-(A @ B).T / s + 2 * (B @ A) - A * s",
        "(A @ B) * (B @ A) + v - c",
        "v @ (A @ B) @ X",
        "(A @ B)[-3]",
        "(A @ X)[5:90:7, ::-1]",
        "(A @ B)[:, n // 3 % 7][None, :]",
        "(A @ B)[1:, :-1]",
        "(A @ B)[None, 2]",
        "X[:, 3:3] @ X[:, 3:3].T + A",
        "outer(v, c) + eye(n) * n ** -1",
        "diag(A @ B) @ diag(v) + trace(X)",
        "sum(A @ B, axis=0) + mean(X, 1, keepdims=True) + norm(X, axis=1) + norm(A)",
        "block([[A, c], [c.T, s]])",
        "block([v, s, 2])",
        "exp(A) + sqrt(B ** 2 + 1) + log(diag(S))",
        "inv(X.T @ inv(S) @ X) @ X.T @ solve(S, v)",
        "cholesky(S) @ solve(A, B) * logdet(A - B)",
        "Y = A\nfor i in range(5, 0, -2):\n  Y = Y @ B + i * outer(A[i], B[:, i])\nY",
        "Y = eye(n) + A / 1e3\nfor i in range(8):\n  Y = Y @ Y\nY",
        pytest.param(" + ".join(["A @ B", *["A"] * 1000]), id="long sum"),
    ],
)
def test_numpys_answer_is_right_and_a_slightly_scaled_one_is_not(program, dtype):
    checker, answer, _ = prepare(program, dtype)
    accuracy = checker.check([answer])
    assert accuracy.error <= accuracy.tolerance
    with pytest.raises(Mismatch):
        checker.check([np.array(answer * (1.01 if dtype == "float32" else 1 + 1e-10), dtype)])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "program",
    ["A - A", "(A @ B) @ X - A @ (B @ X)", "A @ solve(A, v) - v", "sum(v - mean(v))", "(1e4 + s) - 1e4 - s"],
)
def test_a_result_that_cancels_is_judged_by_its_terms(program, dtype):
    for seed in range(10):
        checker, answer, _ = prepare(program, dtype, seed)
        checker.check([answer])
    with pytest.raises(Mismatch):
        checker.check([np.array(answer + 0.1, dtype)])


def test_a_dot_product_near_zero_is_right_whatever_the_seed():
    tolerances = []
    for seed in range(300):
        checker, answer, _ = prepare("(A @ B)[2, 2]", seed=seed, operands={"A": [3, "n"], "B": ["n", 3]})
        tolerances.append(checker.check([answer]).tolerance)
    assert max(tolerances) > 10 * min(tolerances), "no seed came near zero"


@pytest.mark.parametrize(("dtype", "condition"), [("float32", 1e3), ("float64", 1e11)])
def test_ill_conditioned_data_widens_the_tolerance_only_as_far_as_needed(tmp_path, dtype, condition):
    for seed in range(10):
        left, _, right = np.linalg.svd(np.random.default_rng(seed).normal(size=(N, N)))
        np.save(tmp_path / "A.npy", left * np.geomspace(1, 1 / condition, N) @ right)
        operands = {"A": {"file": str(tmp_path / "A.npy")}, "v": ["n"]}
        checker, _, names = prepare("inv(A) @ v", dtype, seed, operands=operands)
        # NumPy would solve a float32 system in float64.
        answer = solve(names["A"], names["v"])
        checker.check([answer])
        with pytest.raises(Mismatch):
            checker.check([answer * 1.1])


def test_rounding_that_always_goes_one_way_is_still_rounding(tmp_path):
    np.save(tmp_path / "X.npy", np.full((50_000, 2), 0.1))
    checker, answer, _ = prepare("sum(X, axis=0)", operands={"X": {"file": str(tmp_path / "X.npy")}})
    assert checker.check([answer]).error > 1e-4


def test_one_element_that_is_off_by_a_thousandth_is_found_and_named():
    checker, answer, _ = prepare("A @ B", n=700, operands={"A": ["n", "n"], "B": ["n", "n"]})
    answer[612, 34] += 1e-3 * answer.std()
    with pytest.raises(Mismatch, match=r"result\[612, 34\] = .* off by 3\.\de-05"):
        checker.check([answer])


def test_a_product_with_tf32s_precision_is_wrong():
    checker, _, names = prepare("A @ B", n=700, operands={"A": ["n", "n"], "B": ["n", "n"]})
    left, right = (((names[name].view(np.uint32) + 0x1000) & 0xFFFFE000).view(np.float32) for name in "AB")
    with pytest.raises(Mismatch, match="in norm"):
        checker.check([left @ right])


def with_nan(answer):
    answer[3, 4] = np.nan
    return [answer]


def with_swap(answer):
    answer[7, [1, 2]] = answer[7, [2, 1]]
    return [answer]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda answer: [answer[:1]], "shape"),
        (lambda answer: [answer.astype(np.float64)], "dtype float64"),
        (lambda answer: [answer, answer], "2 outputs"),
        (lambda answer: [answer.T], "true value"),
        (with_nan, r"result\[3, 4\] = nan"),
        (with_swap, r"result\[7, [12]\]"),
    ],
)
def test_other_ways_to_be_wrong(spoil, message):
    checker, answer, _ = prepare("A @ B")
    with pytest.raises(Mismatch, match=message):
        checker.check(spoil(answer))


def test_a_specs_own_tolerance_is_applied_as_given():
    checker, answer, _ = prepare("A @ B", tolerance=0.01)
    assert checker.check([answer * 1.009]).error == pytest.approx(0.009, rel=0.01)
    with pytest.raises(Mismatch):
        checker.check([answer * 1.011])
    checker, answer, _ = prepare("A @ B", tolerance=1e-12)
    with pytest.raises(Mismatch):
        checker.check([answer])
