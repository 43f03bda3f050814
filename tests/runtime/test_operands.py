import numpy as np
import pytest

from specc.compiler import analyse, check_spec
from specc.compiler.property_checks import violation
from specc.runtime.errors import CaseFailure
from specc.runtime.experiments.expression.inputs import RECIPES, make_inputs
from specc.runtime.experiments.expression.operands import generate

RECTANGULAR = [
    *(
        "",
        "lower_triangular",
        "upper_triangular",
        "diagonal",
        "tridiagonal",
        "orthogonal",
        "diagonal positive",
    ),
    *("lower_triangular tridiagonal", "orthogonal tridiagonal", "orthogonal upper_triangular"),
]
SQUARE = [
    *(
        "symmetric",
        "spd",
        "spsd",
        "diagonal spd",
        "diagonal spsd",
        "symmetric tridiagonal",
        "spd tridiagonal",
    ),
    *(
        "symmetric orthogonal",
        "symmetric orthogonal tridiagonal",
        "spd orthogonal",
        "symmetric lower_triangular",
    ),
]


def operands_of(expression, operands, seed=0, dtype="float32"):
    spec = check_spec({"operands": operands, "expression": expression, "dtype": dtype})
    return make_inputs(analyse(spec), seed).operands


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("declared", RECTANGULAR + SQUARE)
def test_operands_have_their_properties(declared, dtype):
    properties = frozenset(declared.split())
    shapes = [(1, 1), (2, 2), (7, 7), (40, 40)]
    if declared in RECTANGULAR and "upper_triangular" not in properties:
        shapes += [(9, 4), (4, 9), (5, 1)]
    for shape in shapes:
        for recipe in RECIPES:
            matrix = generate(shape, properties, dtype, 1.2, recipe, np.random.default_rng(0))
            assert (matrix.shape, matrix.dtype) == (shape, dtype)
            assert violation(matrix, properties) is None


@pytest.mark.parametrize(
    ("declared", "undeclared"),
    [
        ("", "symmetric lower_triangular upper_triangular orthogonal"),
        ("symmetric", "spsd tridiagonal"),
        ("diagonal", "positive orthogonal"),
        ("spd", "tridiagonal"),
        ("lower_triangular", "tridiagonal"),
        ("tridiagonal", "symmetric lower_triangular upper_triangular"),
        ("orthogonal", "symmetric tridiagonal"),
        ("symmetric orthogonal", "spsd tridiagonal"),
    ],
)
@pytest.mark.parametrize("expression", ["A @ A", "inv(A)"])
def test_operands_have_no_other_properties(declared, undeclared, expression):
    (matrix,) = operands_of(expression, {"A": {"shape": [30, 30], "properties": declared.split()}}).values()
    assert all(violation(matrix, frozenset([name])) for name in undeclared.split())
    if not declared:
        assert np.linalg.norm(matrix - matrix.T) > 0.25 * np.linalg.norm(matrix)


def test_a_semidefinite_operand_is_singular_unless_it_is_inverted():
    declared = {"S": {"shape": [9, 9], "properties": ["spsd"]}}
    assert np.linalg.matrix_rank(operands_of("S @ S", declared)["S"]) == 8
    assert np.linalg.matrix_rank(operands_of("inv(S)", declared)["S"]) == 9


def test_operands_are_seeded_and_distinct():
    first, again, other = (operands_of("A @ B", {"A": [5, 5], "B": [5, 5]}, seed) for seed in (1, 1, 2))
    assert np.array_equal(first["A"], again["A"])
    assert not np.allclose(first["A"], other["A"])
    assert not np.allclose(first["A"], first["B"])


@pytest.mark.parametrize("distinct", [1, 100])
@pytest.mark.parametrize("properties", [[], ["spd"], ["lower_triangular"], ["diagonal"]])
def test_a_chain_of_100_stays_in_float32s_range(distinct, properties):
    names = [f"M{index % distinct}" for index in range(100)]
    operands = operands_of(" @ ".join(names), {name: {"shape": [40, 40], "properties": properties} for name in names})
    product = np.eye(40, dtype=np.float32)
    for name in names:
        product = product @ operands[name].astype(np.float32)
    assert 1e-30 < np.abs(product).max() < 1e31


@pytest.mark.parametrize("inverted", ["A @ B", "A + B", "A - B", "A - B @ C", "L", "L + S", "X.T @ Y", "S - A"])
def test_what_a_formula_inverts_is_well_conditioned(inverted):
    declared = {name: [120, 120] for name in "ABC"} | {name: [150, 120] for name in "XY"}
    declared["L"] = {"shape": [120, 120], "properties": ["lower_triangular"]}
    declared["S"] = {"shape": [120, 120], "properties": ["symmetric"]}
    for seed in range(5):
        assert np.linalg.cond(eval(inverted, {}, operands_of(f"inv({inverted})", declared, seed))) < 1000


@pytest.mark.parametrize(
    ("expression", "cause"),
    [("log(A - 5)", "not finite"), ("inv(A - A)", "singular"), ("exp(200 + A)", "not finite in float32")],
)
def test_a_formula_without_a_finite_value_is_an_error(expression, cause):
    with pytest.raises(CaseFailure, match=cause) as failure:
        operands_of(expression, {"A": [4, 4]})
    assert failure.value.status == "error"
