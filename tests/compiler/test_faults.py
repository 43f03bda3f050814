"""Faults inside formulas, each at its place in the file."""

import numpy as np
import pytest

from specc.compiler import analyse, check_spec
from specc.schema import SpecError

HEAD = "kind: expression\nname: t\nsizes: {n: 300, m: 200}\noperands:\n  A: [n, m]\n  B: [n, n]\n  x: [n]\n"


@pytest.fixture
def faults(tmp_path):
    def of(text):
        path = tmp_path / "mine.yaml"
        path.write_text(text)
        with pytest.raises(SpecError) as raised:
            check_spec(path)
        return raised.value.faults

    return of


def places(found):
    return [(fault.position.line, fault.position.column) for fault in found]


@pytest.mark.parametrize(
    ("formula", "at", "message", "help"),
    [
        ("B @ A.T", "@", "cannot multiply B (300 × 300) by A.T (200 × 300): 300 ≠ 200", "B @ A would fit"),
        ("A @ x", "@", "cannot multiply A (300 × 200) by x (300): 200 ≠ 300", "A.T @ x would fit"),
        ("A + x", "+", "cannot broadcast A (300 × 200) with x (300) for +: 200 ≠ 300", None),
        ("B * A", "*", "cannot broadcast B (300 × 300) with A (300 × 200) for *: 300 ≠ 200", "the matrix product is written @"),
        ("2 @ A", "@", "@ needs vectors or matrices, and 2 is a scalar", "scale with *"),
        ("inv(A)", "inv", "inv needs a square matrix, and A is 300 × 200", None),
        ("solve(B, A.T)", "solve", "cannot solve B (300 × 300) for A.T (200 × 300): the right-hand side needs 300 rows", None),
        ("A[300]", "[", "index 300 is out of range for A (300 × 200)", None),
        ("x[0, 0]", "[", "too many indices for x (300)", None),
        ("A[n / 2]", "/", "this must be a whole number, known from sizes and loop variables", "divide sizes with //"),
        ("A[:, :, None]", "[", "arrays have at most 2 dimensions", None),
        ("sum(A, axis=2)", "sum", "A (300 × 200) has no such axis", None),
        ("norm(x, 1)", "norm", "norm: too many positional arguments", "norm(x, axis=None, keepdims=False)"),
        ("block([[A, B], [A]])", "block", "the rows of the block differ in width: 500, 200", None),
        ("A @ X", "X", "X is not an operand, a size or an earlier result", "did you mean x?"),
        ("cholesky_(B)", "cholesky_", "there is no function cholesky_", "did you mean cholesky?"),
        ("Aᵀ @ x", "Aᵀ", "Aᵀ is not an operand, a size or an earlier result", "write the transpose as A.T"),
        ("np.dot(A, x)", "dot", "cannot multiply A (300 × 200) by x (300): 200 ≠ 300", "A.T @ x would fit"),
        ("np.identity(n)", "identity", "there is no function identity", "write eye(n)"),
        ("A.I", "I", "arrays have no .I here", "the only attribute is .T"),
        ("A / (n - n)", "/", "division by zero", None),
        ("A * 9 ** 9 ** 9", "**", "this has no finite value", None),
        ("A[5:5]", "[", "this result is empty (0 × 200)", None),
        ("mean(x[:0])", "mean", "x[…] is empty, so it has no mean", None),
        ("exp([A])", "exp", "expected an array or a number here", None),
    ],
)  # fmt: skip
def test_a_fault_has_its_place_cause_and_fix(faults, formula, at, message, help):
    (fault,) = faults(f"{HEAD}expression: {formula}\n")
    assert (fault.message, fault.help) == (message, help)
    assert places([fault]) == [(8, len("expression: ") + formula.index(at) + 1)]


def test_every_fault_is_reported_once_and_none_follows_from_another(faults):
    found = faults(
        f"{HEAD}  D: {{shape: [n, k], properties: [spd]}}\n  E: {{shape: [n, m], properties: [spd]}}\ncolour: red\n"
        "expression: |\n  C = A @ A + inv(A)\n  for i in range(400):\n      s = x[i]\n  C @ D + F\n"
    )
    assert places(found) == [(8, 18), (9, 35), (10, 1), (12, 9), (12, 15), (14, 12), (15, 11)]


def test_a_fault_at_one_size_of_a_sweep_names_it(faults):
    (fault,) = faults(HEAD.replace("n: 300", "n: [300, 2]") + "expression: B[2, 2]\n")
    assert fault.message == "index 2 is out of range for B (2 × 2) (at n = 2)"


def test_outputs_and_hand_written_references_are_checked(faults):
    assert "never computes output Z" in faults(f"{HEAD}expression: Y = B @ x\noutputs: [Z]\n")[0].message
    (fault,) = faults(f"{HEAD}expression: B @ x\npositive: B @ A\n")
    assert (fault.position.line, fault.message) == (
        9,
        "here result is 300 × 200, but the expression gives 300",
    )


def test_an_endless_loop_is_refused(faults):
    (fault,) = faults(f"{HEAD}expression: |\n  for i in range(10 ** 12):\n      x = B @ x\n")
    assert "more than 200,000 operations" in fault.message


def test_a_file_gives_its_shape_and_must_match_a_declared_one(tmp_path, faults):
    np.save(tmp_path / "X.npy", np.ones((5, 3)))
    text = "kind: expression\nname: t\noperands:\n  X: {file: X.npy, shape: [n, m]}\n  y: [n - 1]\nexpression: X[1:].T @ y\n"
    (tmp_path / "good.yaml").write_text(text)
    problem = analyse(check_spec(tmp_path / "good.yaml"))
    assert (problem.sizes, problem.outputs) == ({"n": 5, "m": 3}, {"result": (3,)})
    assert faults(text + "sizes: {m: 4}\n")[0].message == "X.npy holds 5 × 3, but X is 5 × 4"


def test_a_method_of_a_value_named_like_a_library_is_not_taken_for_its_function(faults):
    (fault,) = faults(f"{HEAD}  cp: [n, n]\nexpression: cp.sum(0) + x\n")
    assert fault.message == "cp is both a value here and an array library"


@pytest.mark.parametrize(
    "rest",
    [
        "expression: eye(10 ** 30)[::2]",
        "expression: |\n  for i in range(2000):\n      B = outer(B, B)",
        "  y: [n ** 9]\nexpression: y[::2]",
    ],
)
def test_the_limit_on_a_size_holds_for_computed_ones(faults, rest):
    (fault,) = faults(HEAD + rest)
    assert "1,000,000,000,000" in fault.message
