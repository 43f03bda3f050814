"""What each optimisation finds, and that it finds nothing when it is switched off."""

import random
from functools import cache

import pytest
from formulas import assert_all_agree, spec

from specc.compiler import analyse, check_spec, explain
from specc.schema import OPTIMIZATIONS

N = 60
M, V, COLUMN = (N, N), (N,), (N, 1)
GEMM, GEMV = 2 * N**3, 2 * N**2
SPD, LOW, DIAG = (*M, "spd"), (*M, "lower_triangular"), (*M, "diagonal")


def plans(case, framework="numpy"):
    return explain(analyse(check_spec(case)), framework)


# The optimisation, the formula, its operands, and the FLOPs with that optimisation alone.
FINDS = [
    ("structure", "L @ B", {"L": LOW, "B": M}, N**3),
    ("structure", "B @ L.T", {"L": LOW, "B": M}, N**3),
    ("structure", "A @ A.T", {"A": M}, N**3),
    ("structure", "T @ B", {"T": (*M, "tridiagonal"), "B": M}, 6 * N**2),
    ("structure", "B @ D", {"D": DIAG, "B": M}, N**2),
    ("structure", "2 * A @ B - 3 * C", {"A": M, "B": M, "C": M}, GEMM),
    ("structure", "A @ B.T + B @ A.T", {"A": M, "B": M}, GEMM),
    ("structure", "Q.T @ Q @ B + eye(60) @ B", {"Q": (*M, "orthogonal"), "B": M}, GEMV),
    ("cse", "A @ B + A @ B", {"A": M, "B": M}, GEMM + N**2),
    ("cse", "(A @ B).T * (B.T @ A.T)", {"A": M, "B": M}, GEMM + N**2),
    ("cse", "((A @ B) @ C) * (A @ (B @ C))", {"A": M, "B": M, "C": M}, 2 * GEMM + N**2),
    ("cse", "(A + B + C) * (C + (B + A))", {"A": M, "B": M, "C": M}, 5 * N**2),
    ("cse", "(A + B) * (A + B + C)", {"A": M, "B": M, "C": M}, 5 * N**2),
    ("cse", "(A.T @ B).T @ A.T @ B", {"A": M, "B": M}, 2 * GEMM),
    ("chain", "A @ B @ x", {"A": M, "B": M, "x": V}, 2 * GEMV),
    ("chain", "outer(x, x) @ A", {"A": M, "x": V}, 2 * GEMV),
    ("rewrite", "A @ B + A @ C", {"A": M, "B": M, "C": M}, GEMM + GEMV),
    ("rewrite", "B @ A - C @ A", {"A": M, "B": M, "C": M}, GEMM + GEMV),
    ("motion", "(A @ B)[2, 3]", {"A": M, "B": M}, 2 * N),
    ("motion", "exp(A + B.T)[:2]", {"A": M, "B": M}, 6 * N),
    ("motion", "trace(A @ B)", {"A": M, "B": M}, GEMV + N),
    ("motion", "sum(A @ B)", {"A": M, "B": M}, 2 * N**2 + 2 * N),
    ("motion", "for i in range(3):\n    C += A @ B\nC", {"A": M, "B": M, "C": M}, GEMM + 3 * GEMV),
    ("solve", "inv(A) @ x", {"A": M, "x": V}, GEMM // 3 + GEMV),
    ("solve", "inv(S) @ x", {"S": SPD, "x": V}, N**3 // 3 + GEMV),
    ("solve", "x @ inv(L)", {"L": LOW, "x": V}, N**2),
]


@pytest.mark.parametrize(("optimization", "formula", "operands", "flops"), FINDS)
def test_each_optimisation_works_alone(optimization, formula, operands, flops):
    case = spec(formula, [optimization], **operands)
    assert plans(case).positive.flops == flops
    assert_all_agree(case)


@pytest.mark.parametrize(("formula", "operands"), [each[1:3] for each in FINDS])
def test_with_nothing_allowed_the_plan_is_the_formula(formula, operands):
    found = plans(spec(formula, [], **operands))
    assert found.positive.flops == pytest.approx(found.written.flops, abs=2 * N**2)


@pytest.mark.parametrize(
    ("formula", "operands"),
    [
        ("A @ B + A @ B", {"A": M, "B": M}),
        ("A @ B + A @ C", {"A": M, "B": M, "C": M}),
        ("(A @ B).T @ x", {"A": M, "B": M, "x": COLUMN}),
        ("(A + B @ C) @ x", {"A": M, "B": M, "C": M, "x": V}),
        ("L @ L.T", {"L": LOW}),
        ("(A @ B)[0, 0]", {"A": M, "B": M}),
        ("inv(A) @ x", {"A": M, "x": V}),
    ],
)
def test_chain_alone_moves_only_parentheses(formula, operands):
    found = plans(spec(formula, ["chain"], **operands))
    assert found.positive.flops == found.written.flops


def test_without_motion_a_loop_repeats_its_work():
    allowed = [name for name in OPTIMIZATIONS if name != "motion"]
    assert plans(spec("for i in range(3):\n    C *= A @ B\nC", allowed, A=M, B=M, C=M)).positive.flops > 3 * GEMM


def chain_of(lengths):
    operands = {f"M{place}": tuple(lengths[place : place + 2]) for place in range(len(lengths) - 1)}
    return spec(" @ ".join(operands), ["chain"], **operands)


@pytest.mark.parametrize("count", [3, 5, 8, 12, 13, 40, 100])
def test_chains_get_the_best_order(count):
    lengths = [random.Random(count * 1000 + place).randint(2, 90) for place in range(count + 1)]

    @cache
    def best(first, last):
        cuts = range(first + 1, last)
        costs = (best(first, cut) + best(cut, last) + 2 * lengths[first] * lengths[cut] * lengths[last] for cut in cuts)
        return min(costs, default=0)

    assert plans(chain_of(lengths)).positive.flops == best(0, count)


def test_the_negative_reference_is_the_formula_or_else_a_worse_order_or_else_column_by_column():
    assert plans(chain_of([N, N, N, 1])).negative.flops == GEMM + GEMV
    assert plans(chain_of([1, N, N, N])).written.flops == 2 * GEMV
    assert plans(chain_of([1, N, N, N])).negative.flops == GEMM + GEMV
    assert plans(spec("A.T @ B", A=M, B=M)).negative.kernels == ["gemv_by_columns"]
    assert plans(spec("A.T @ B", A=M, B=M), "jax").negative.kernels == ["matmul_by_columns"]


def test_numpys_negative_reference_does_not_let_it_find_the_symmetry():
    assert plans(spec("A.T @ A @ x", ["chain"], A=M, x=V)).negative.kernels == ["gemm", "gemv"]


def test_a_product_of_sums_and_a_long_loop_are_planned_within_the_budget():
    operands = {f"{letter}{place}": (8, 8) for letter in "ABC" for place in range(8)}
    sums = " @ ".join(f"(A{place} + B{place} @ C{place}) / 4" for place in range(8))
    assert_all_agree(spec(f"{sums} @ x", x=(8,), **operands))
    assert_all_agree(
        spec("for i in range(300):\n    X = X @ A / 2 + X.T @ X / 100\nX", X=(4, 4), A=(4, 4, "orthogonal"))
    )


def test_very_long_sums_and_chains_do_not_exhaust_the_stack():
    square = (3, 3, "orthogonal")
    assert_all_agree(spec(" @ ".join(["A", "B", "B"] * 200), A=square, B=square))
    assert_all_agree(spec(" + ".join(f"exp(A / {place + 1})" for place in range(600)), A=square))
