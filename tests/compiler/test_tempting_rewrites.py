"""Formulas that look as if a shortcut applied, where it would give a wrong result."""

import numpy as np
import pytest
from formulas import assert_all_agree, data, spec

from specc.compiler import compile_spec

N = 6
M, V = (N, N), (N,)
SYM, SPD, LOW, UP, DIAG = (
    (*M, name) for name in ("symmetric", "spd", "lower_triangular", "upper_triangular", "diagonal")
)

CASES = {
    "a product of symmetric matrices is not symmetric": spec("S @ R @ B + (S @ R).T", S=SYM, R=SYM, B=M),
    "a product of definite matrices has no Cholesky factor": spec("inv(S @ R) @ x", S=SPD, R=SPD, x=V),
    "a symmetric matrix has no Cholesky factor": spec("solve(S, x) * logdet(S)", S=SYM, x=V),
    "a difference of definite matrices may be indefinite": spec("solve(S - 3 * R, x)", S=SPD, R=SPD, x=V),
    "a multiple of a definite matrix may be negative": spec("solve(-2 * S, x) + solve(a * S + 0 * S, x)", S=SPD, a=(), x=V),
    "a diagonal matrix has no square root": spec("B.T @ D @ B", D=DIAG, B=M),
    "a slice of a triangular matrix need not be triangular": spec("L[2:, :4] @ B[:4]", L=LOW, B=M),
    "a reversed triangular matrix is the other triangle": spec("L[::-1, ::-1] @ B", L=LOW, B=M),
    "a slice of a symmetric matrix need not be symmetric": spec("S[:3, 3:] @ B[:3] - S[:3, 3:].T @ B[:3]", S=SYM, B=M),
    "a slice of an orthogonal matrix is not orthogonal": spec("Q[:3, :3].T @ Q[:3, :3]", Q=(*M, "orthogonal")),
    "a tall orthogonal matrix cancels on one side only": spec("Q @ Q.T + Q @ (Q.T @ Q) @ Q.T", Q=(N, 3, "orthogonal")),
    "lower times upper is full": spec("L @ U @ B", L=LOW, U=UP, B=M),
    "the square of a tridiagonal matrix is wider": spec("(T @ T) @ B", T=(*M, "tridiagonal"), B=M),
    "the inverse of a tridiagonal matrix is full": spec("inv(T)", T=(*M, "tridiagonal")),
    "adding a number fills the zeros": spec("(L + 1) @ B + exp(D) @ B", L=LOW, D=DIAG, B=M),
    "* is not @": spec("A * B + A * C + (A * B) @ C + (A * B).T", A=M, B=M, C=M),
    "** is elementwise": spec("A ** 2 - A @ A", A=M),
    "products do not commute": spec("A @ B + B @ A + A @ C - C @ A", A=M, B=M, C=M),
    "a transpose reverses a product": spec("(A @ B).T + A.T @ B.T", A=M, B=M),
    "a vector broadcasts as a row": spec("A + x + x[:, None] * A", A=M, x=V),
    "a column and a vector broadcast to a matrix": spec("c + x", c=(N, 1), x=V),
    "a vector cannot be regrouped into a chain": spec("A @ x @ B", A=M, B=M, x=V),
    "a loop may run zero times": spec("Y = A @ B\nfor i in range(0):\n    Y = Y @ A\nY", A=M, B=M),
    "an inverse in a loop that never runs asserts nothing": spec("G = A[:, :2] @ A[:, :2].T\nfor i in range(0):\n    G = inv(G)\nG @ G", A=M),
    "what a loop changes is not invariant": spec("Y = B\nfor i in range(3):\n    Y += A @ B\n    B = B @ A\nY", A=M, B=M),
    "the loop variable is not invariant": spec("s = 0\nfor i in range(1, 6, 2):\n    s += i * (A @ B)[i, i - 1]\ns", A=M, B=M),
    "a reassigned name is another value": spec("C = A @ B\nA = A + B\nC + A @ B", A=M, B=M),
    "+= leaves an alias alone": spec("C = A\nC += B\nC - A", A=M, B=M),
    "a value that is used again is not overwritten": spec("C = A @ B\nD = L @ C\nE = C + D", outputs=["E", "C", "D"], A=M, B=M, L=LOW),
    "a view is not overwritten": spec("C = A @ B\nr = C[0]\nE = L @ C", outputs=["E", "r"], A=M, B=M, L=LOW),
    "a sum with its own transpose is not done in place": spec("C = exp(A)\nC - C.T", A=M),
    "a Cholesky factor is clean where it is read": spec("C = cholesky(S)\nC + C.T @ inv(S)", S=SPD),
    "a scalar outside a rank-1 update scales the matrix too": spec("2 * (A + outer(x, y))", ["structure"], A=M, x=V, y=V),
    "a scalar outside a symmetric update scales the matrix too": spec("for i in range(3):\n    S = (S - outer(A[i], A[i])) / a\n-(S + outer(x, A[0]) + outer(A[0], x))", ["structure"], S=SYM, A=M, x=V, a=()),
    "empty slices sum to zero": spec("s = 0\nfor i in range(3):\n    s += x[:i] @ x[:i]\ns", x=V),
    "a non-square diagonal is no scaling": spec("D @ B + U @ B", D=(4, N, "diagonal"), U=(4, N, "upper_triangular"), B=M),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("framework", ["numpy", "jax"])
def test_result_is_numpys(name, framework):
    assert_all_agree(CASES[name], framework)


@pytest.mark.parametrize(
    "formula",
    [
        "(A - B) @ x",
        "x + (A - B) @ x",
        "(C + (A - B)) @ x",
        "(A - B + outer(x, x) * 1e-12) @ x",
        "A - B + 1e-13 * A",
        "C @ C + C @ (A - B)",
        "C + C.T + (A - B)",
    ],
)
def test_an_exact_difference_stays_exact(formula):
    case = spec(formula, A=M, B=M, C=M, x=V)
    operands = data(case)
    operands |= {"A": operands["A"] * 1e12, "B": operands["A"] * 1e12 + operands["B"]}
    compiled = compile_spec(case)
    np.testing.assert_allclose(compiled.positive(**operands), compiled.written(**operands), rtol=1e-10)


def test_an_output_never_aliases_an_operand_or_another_output():
    case = spec("X = A @ eye(6)\nY = A @ B\nZ = A @ B", outputs=["X", "Y", "Z"], A=M, B=M)
    operands = data(case)
    x, y, z = compile_spec(case).positive(**operands)
    assert not np.shares_memory(x, operands["A"])
    assert not np.shares_memory(y, z)


def test_scaling_that_keeps_a_product_in_range_stays_where_it_is():
    case = spec("(A / a) @ (A / a).T", dtype="float32", A=M, a=())
    A = data(case)["A"]
    result = compile_spec(case).positive(A=A * np.float32(1e25), a=1e25)
    np.testing.assert_allclose(result, A @ A.T, atol=1e-5)
