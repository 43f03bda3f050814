"""The Python interface, and the source that `explain` gives."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from formulas import assert_all_agree, data, evaluate, spec

from specc.compiler import OperandError, analyse, check_spec, compile_spec, explain
from specc.compiler.targets import get_target
from specc.schema import SpecError

GLS = {
    "kind": "expression",
    "name": "Generalised least squares",
    "sizes": {"n": 2500, "m": 500},
    "operands": {"X": ["n", "m"], "S": {"shape": ["n", "n"], "properties": ["spd"]}, "y": ["n"]},
    "expression": "inv(X.T @ inv(S) @ X) @ X.T @ inv(S) @ y",
}
SMALL = spec(GLS["expression"], X=(40, 8), S=(40, 40, "spd"), y=(40,))


def test_sizes_override_the_specs():
    operands = data(SMALL)
    result = compile_spec(GLS, framework="numpy", sizes={"n": 40, "m": 8}).positive(**operands)
    np.testing.assert_allclose(result, evaluate(SMALL, operands)[0])
    with pytest.raises(SpecError, match="the spec has no size k"):
        compile_spec(GLS, sizes={"k": 3})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.ones((40, 1))}, r"operand y must have shape \(40,\), not \(40, 1\)"),
        ({"y": np.ones(40, "float32")}, "operand y must have dtype float64, not float32"),
        ({"y": [1.0] * 40}, "operand y must be an array of numpy .* not list"),
        ({"y": np.ma.ones(40)}, "operand y is a masked array"),
        ({"z": 1.0}, "there is no operand z; the operands are X, S, y"),
        ({"y": None}, r"operand y \(40\) is missing"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(change, message):
    compiled = compile_spec(SMALL)
    operands = {name: value for name, value in (data(SMALL) | change).items() if value is not None}
    for function in (compiled.positive, compiled.negative, compiled.written):
        function(**data(SMALL))
        with pytest.raises(OperandError, match=message):
            function(**operands)


@pytest.mark.parametrize("framework", ["numpy", "jax", "torch:eager", "tensorflow"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_scalar_may_be_a_float_and_an_unused_operand_is_accepted(framework, dtype):
    case = spec("sqrt(a) * x + 0.1", dtype=dtype, a=(), x=(3,), unused=(2, 2))
    result = np.asarray(
        compile_spec(case, framework).positive(a=0.01, x=np.ones(3, dtype), unused=np.eye(2, dtype=dtype))
    )
    assert result.dtype == dtype
    np.testing.assert_allclose(result, 0.2, rtol=4 * np.finfo(dtype).eps)


def test_every_way_to_call_is_still_checked_after_a_good_call():
    function = compile_spec(spec("a * A @ x", A=(2, 3), x=(3,), a=())).positive
    A, x = np.arange(6.0).reshape(2, 3), np.ones(3)
    for _ in range(2):
        calls = function(A, x, 2.0), function(a=2.0, x=x, A=A), function(A, a=2, x=x), function(np.matrix(A), x, 2.0)
        assert [each.tolist() for each in calls] == [[6, 24]] * 4
    for ordered, named, message in [
        ((A, x, 2.0, 3.0), {}, "4 arguments were given"),
        ((A, x, 2.0), {"a": 2.0}, "operand a is given twice"),
        ((A,), {"A": A, "x": x, "a": 2.0}, "operand A is given twice"),
        ((), {"A": A, "x": x, "b": 2.0}, "there is no operand b"),
        ((), {"A": A, "x": x, "a": 2.0, "b": 2.0}, "there is no operand b"),
        ((A, x), {}, r"operand a \(.*\) is missing"),
        ((A.T, x, 2.0), {}, "operand A must have shape"),
        ((A, 1.0, 2.0), {}, "operand x must be an array"),
    ]:
        with pytest.raises(OperandError, match=message):
            function(*ordered, **named)


@pytest.mark.parametrize("order", [5, 200, 201])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda a: np.repeat(a, 2, 1)[:, ::2]])
def test_a_symmetric_product_is_whole_at_any_size_and_general_in_the_negative_reference(order, layout):
    case = spec("A.T @ A", A=(7, order))
    compiled, A = compile_spec(case), layout(data(case)["A"])
    result = compiled.positive(A)
    np.testing.assert_allclose(result, np.einsum("ki,kj", A, A), atol=1e-12)
    np.testing.assert_array_equal(result, result.T)
    assert ("mirror" in compiled.positive.kernels) == (order > 200)
    assert "blas.dgemm" in compiled.negative.source


def test_products_and_transposes_may_be_pasted_as_functions():
    case = spec("np.dot(np.transpose(A), A.dot(x)) + np.matmul(A.transpose(), A @ x)", A=(4, 3), x=(3,))
    A, x = data(case).values()
    np.testing.assert_allclose(compile_spec(case).positive(A, x), 2 * A.T @ A @ x)


def test_a_product_over_nothing_is_zero_in_every_reference():
    assert_all_agree(spec("A[:, :0] @ A[:0] + A[:1] + A[:, -1:]", A=(5, 5)))


@pytest.mark.parametrize("dtype", ["Float32", np.float32, np.dtype("float32")])
def test_a_dtype_may_be_numpys(dtype):
    assert compile_spec(spec("2 * x", x=(3,)), dtype=dtype).positive(np.ones(3, "float32")).dtype == "float32"


def test_values_and_files_are_defaults(tmp_path):
    np.save(tmp_path / "y.npy", np.arange(3))
    case = {"operands": {"y": {"file": str(tmp_path / "y.npy")}, "c": {"value": 0.5}}, "expression": "c * y"}
    assert compile_spec(case).positive().tolist() == [0, 0.5, 1]
    assert compile_spec(case).positive(c=2).tolist() == [0, 2, 4]


@pytest.mark.parametrize(
    ("name", "matrix", "message"),
    [
        ("lower_triangular", [[1, 1e-30], [0, 1]], r"element \[0, 1\] is 1e-30, not 0"),
        ("symmetric", [[1, 2], [2.001, 1]], r"element \[0, 1\] is 2.0 and \[1, 0\] is 2.001"),
        ("spd", [[1, 2], [2, 1]], "smallest eigenvalue is -1"),
        ("spsd", [[1, 0], [0, -0.01]], "smallest eigenvalue is -0.01"),
        ("orthogonal", [[1, 0], [0, 1.01]], "differs from the identity by 0.0201"),
    ],
)
def test_check_verifies_declared_properties(name, matrix, message):
    case = spec("A @ A", A=(2, 2, name))
    checked = compile_spec(case, check=True).positive
    checked(**data(case))
    with pytest.raises(OperandError, match=f"operand A is declared {name}, but .*{message}"):
        checked(A=np.array(matrix, float))


@pytest.mark.parametrize("name", ["lambda", "np", "blas", "gemm", "t1", "positive", "result", "range", "µ", "on"])
def test_any_identifier_can_name_an_operand(name):
    case = spec(f"C = {name} @ B\nC @ C + fi", **{name: (3, 3)}, B=(3, 3), fi=())
    operands = data(case)
    product = operands[name] @ operands["B"]
    expected = product @ product + operands["fi"]
    assert_all_agree(case, operands=operands, expected=[expected])


@pytest.mark.parametrize("framework", ["numpy", "jax", "torch", "tensorflow"])
def test_explained_source_runs_when_pasted(framework):
    target = get_target(framework)
    target.use_dtype("float64")
    text = explain(analyse(check_spec(SMALL)), framework).as_text()
    pasted = {}
    exec(text[text.index("# Source") :], pasted)
    operands = data(SMALL)
    result = pasted["positive"](**{name: target.to_device(value, "cpu") for name, value in operands.items()})
    np.testing.assert_allclose(target.to_host(result), evaluate(SMALL, operands)[0])


def test_planning_imports_no_array_library():
    code = (
        "import sys; from specc.compiler import *\n"
        f"explain(analyse(check_spec({GLS!r})), 'jax').as_text()\n"
        "print(sorted({'numpy', 'scipy', 'jax'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


K = 300
SQUARE = (K, K)


@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
@pytest.mark.parametrize(
    ("formula", "structure", "matrices"),
    [
        ("A.T @ B", (), 1),
        ("B @ A.T", ("lower_triangular",), 1),
        ("A @ B", ("symmetric",), 1),
        ("A @ B", ("tridiagonal",), 1),
        ("inv(A) @ B", ("upper_triangular",), 1),
        ("inv(A) @ B", ("spd",), 2),
        ("A @ A.T", (), 1),
        ("A.T @ (B @ x) + x @ B", (), 0),
        ("A @ x + x @ A + solve(A, x)", ("lower_triangular",), 0),
        ("A[1:, 1:] @ x[1:]", (), 0),
    ],
)
def test_blas_makes_no_hidden_copy_in_any_memory_order(formula, structure, matrices, orders):
    case = spec(formula, A=(*SQUARE, *structure), B=SQUARE, x=(K,))
    operands = data(case)
    operands |= {name: np.array(operands[name], order=order) for name, order in zip("AB", orders, strict=True)}
    positive = compile_spec(case).positive
    tracemalloc.start()
    result = positive(**operands)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (matrices + 0.3) * operands["A"].nbytes
    np.testing.assert_allclose(result, evaluate(case, operands)[0], atol=1e-10)


def test_strided_read_only_and_matrix_class_arguments_work():
    case = spec("L @ A @ A.T + inv(L) * A", L=(5, 5, "lower_triangular"), A=(5, 5))
    operands = data(case)
    strided = np.repeat(operands["A"], 2, axis=1)[:, ::2]
    strided.flags.writeable = False
    result = compile_spec(case).positive(L=operands["L"].view(np.matrix), A=strided)
    np.testing.assert_allclose(result, evaluate(case, operands)[0])
