"""No rewrite loses accuracy that the formula as written has, even on values chosen to break it."""

import numpy as np
import pytest
from formulas import spec

from specc.compiler import compile_spec

pytestmark = [
    pytest.mark.usefixtures("every_rewrite_at_any_size"),
    pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="no extended precision here"),
]

N, K = 60, 8
# The plan may be this much worse than the formula, or than this many roundings if the formula is exact.
FACTOR, FLOOR = 30, 1e-15


def precise_inverse(matrix):
    """Gauss-Jordan with pivoting, in extended precision."""
    order = len(matrix)
    work = np.hstack([matrix, np.eye(order)]).astype(np.longdouble)
    for column in range(order):
        pivot = column + np.abs(work[column:, column]).argmax()
        work[[column, pivot]] = work[[pivot, column]]
        work[column] /= work[column, column]
        others = np.arange(order) != column
        work[others] -= np.outer(work[others, column], work[column])
    return work[:, order:]


def with_singular_values(rng, rows, columns, smallest):
    rank = min(rows, columns)
    left, right = (np.linalg.qr(rng.standard_normal((length, rank)))[0] for length in (rows, columns))
    return left * np.geomspace(1, smallest, rank) @ right.T


def definite(rng, order, smallest):
    root = with_singular_values(rng, order, order, smallest**0.5)
    return (root @ root.T + root @ root.T) / 2


def values(rng, tiny, kind):
    """`kind` says which operand is made extreme."""
    operands = {
        "U": rng.standard_normal((N, K)),
        "W": rng.standard_normal((K, N)) / N,
        "a": np.float64(1),
        "D": np.diag(rng.uniform(1, 2, N)),
        "S": definite(rng, N, 0.3),
        "R": definite(rng, K, 0.3),
        "x": rng.standard_normal(N),
        "y": rng.standard_normal(K),
        **{name: with_singular_values(rng, N, N, tiny**0.5 if kind == "factors" else 0.5) for name in "ABC"},
    }
    if kind in ("regulariser", "selection", "rank"):
        operands |= {"a": np.float64(tiny), "R": operands["R"] * tiny, "D": operands["D"] * tiny}
    if kind == "selection":
        operands["U"] = np.eye(N)[:, :K] * rng.uniform(1, 2, K)
    if kind == "rank":
        operands["U"] = with_singular_values(rng, N, K, tiny**0.5)
    if kind == "entry":
        operands["D"][0, 0] = tiny
    if kind == "prior":
        scale = np.where(np.arange(N) < K, tiny**-0.5, 1)
        operands["S"] = operands["S"] * np.outer(scale, scale)
    if kind == "definite":
        operands |= {"S": definite(rng, N, tiny), "R": definite(rng, K, tiny)}
    return operands


DECLARED = {"U": (N, K), "W": (K, N), "a": ("positive",), "D": (N, N, "diagonal", "positive"), "x": (N,), "y": (K,)}
DECLARED |= {"S": (N, N, "spd"), "R": (K, K, "spd"), **dict.fromkeys("ABC", (N, N))}
RULES = {
    "inv(U @ U.T + a * eye(60)) @ (U @ y + a * x)": "Woodbury identity",
    "inv(U @ U.T + a * eye(60)) @ x": "Woodbury identity",
    "inv(U @ U.T + D)": "Woodbury identity",
    "inv(D + U @ W) @ x": "Woodbury identity",
    "inv(D + U @ R @ U.T) @ x": "Woodbury identity",
    "inv(inv(S) + U @ inv(R) @ U.T)": "Woodbury identity",
    "inv(U @ U.T + a * eye(60)) @ U @ y": "push-through identity",
    "inv(inv(S) + U @ inv(R) @ U.T) @ U @ inv(R) @ y": "push-through identity",
    "inv(A) @ inv(B) @ inv(C)": "product of inverses",
    "inv(A @ B) @ x": "inverse of a product",
    "A @ S @ A.T": "splitting a definite factor",
    "inv(U.T @ inv(S) @ U) @ U.T @ inv(S) @ x": "Cholesky solve",
    "(eye(60) - S @ U @ inv(U.T @ S @ U + R) @ U.T) @ S": "distributing",
    "(eye(60) - U @ W) @ S @ (eye(60) - U @ W).T": "symmetric rank-2k update",
    "(eye(60) - U @ inv(U.T @ U + R) @ U.T) @ S @ (eye(60) - U @ inv(U.T @ U + R) @ U.T).T": "multiplying out",
    "(eye(60) - U @ inv(U.T @ U + R) @ U.T) @ (U @ U.T) @ (eye(60) - U @ inv(U.T @ U + R) @ U.T)": "Cholesky solve",
    "U.T @ S @ U": "one triangle of a symmetric factor",
}


def errors(formula, framework, kind, tiny):
    compiled = compile_spec(spec(formula, **DECLARED), framework)
    for seed in range(3):
        operands = values(np.random.default_rng(seed), tiny, kind)
        precise = {name: np.asarray(value, np.longdouble) for name, value in operands.items()}
        true = eval(formula, {"inv": precise_inverse, "eye": np.eye}, precise)
        results = (np.asarray(function(**operands)) for function in (compiled.positive, compiled.written))
        yield [float(np.linalg.norm(result - true) / np.linalg.norm(true)) for result in results]


@pytest.mark.parametrize("formula", RULES)
@pytest.mark.parametrize("kind", ["regulariser", "selection", "rank", "entry", "prior", "definite", "factors"])
def test_the_plan_is_as_accurate_as_the_formula(formula, kind):
    assert RULES[formula] in compile_spec(spec(formula, **DECLARED)).positive.rewrites
    for tiny in (1e-2, 1e-4, 1e-7, 1e-11):
        planned, written = np.max(list(errors(formula, "numpy", kind, tiny)), axis=0)
        assert planned <= FACTOR * max(written, FLOOR), tiny


@pytest.mark.parametrize("framework", ["jax", "torch:eager", "torch:script", "tensorflow"])
@pytest.mark.parametrize(("kind", "tiny"), [("entry", 1), ("entry", 1e-13), ("entry", 0), ("selection", 1e-11)])
def test_frameworks_that_cannot_raise_fall_back_too(framework, kind, tiny):
    formula = "inv(D + U @ U.T) @ (U @ y + D @ x)"
    assert "Woodbury identity" in compile_spec(spec(formula, **DECLARED), framework).positive.rewrites
    planned, written = np.max(list(errors(formula, framework, kind, tiny)), axis=0)
    assert planned <= FACTOR * max(written, FLOOR)


@pytest.mark.parametrize("noise", [1, 1e-6, 1e-12])
def test_josephs_form_of_the_kalman_update_keeps_its_accuracy(noise):
    """It is chosen over P − KHP for this: with every state measured precisely, that cancels to nothing."""
    lines = "K = P @ H.T @ inv(H @ P @ H.T + R)", "(eye(8) - K @ H) @ P @ (eye(8) - K @ H).T + K @ R @ K.T"
    rng = np.random.default_rng(0)
    operands = {
        "P": definite(rng, K, 0.3),
        "R": definite(rng, K, 0.3) * noise,
        "H": with_singular_values(rng, K, K, 0.5),
    }
    names = {"inv": precise_inverse, "eye": np.eye} | {
        name: value.astype(np.longdouble) for name, value in operands.items()
    }
    exec(lines[0], names)
    true = eval(lines[1], names)
    result = compile_spec(spec("\n".join(lines), P=(K, K, "spd"), R=(K, K, "spd"), H=(K, K))).positive(**operands)
    assert np.linalg.norm(result - true) <= 1e-12 * np.linalg.norm(true)


def test_a_small_residual_is_not_multiplied_out():
    formula = "b = inv(U.T @ U) @ U.T @ x\nr = x - U @ b\nr @ r"
    rng = np.random.default_rng(0)
    U = rng.standard_normal((N, K))
    x = U @ rng.standard_normal(K) + 1e-7 * rng.standard_normal(N)
    compiled = compile_spec(spec(formula, U=(N, K), x=(N,)))
    assert compiled.positive(U=U, x=x) == pytest.approx(compiled.written(U=U, x=x), rel=1e-6, abs=0)
