"""Every framework in every mode. A framework that is missing fails these tests; it does not skip them."""

import json
import os
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
from formulas import array, assert_all_agree, assert_computes, data, evaluate, spec
from scipy.linalg import blas

from specc.compiler import analyse, check_spec, compile_spec, variant_programs
from specc.compiler.targets import FrameworkUnavailable, get_target

CPU = ["numpy", "jax", "torch", "tensorflow"]
MODES = [(name, mode) for name in CPU for mode in get_target(name).modes]
SUITE = files("specc.specs") / "linalg"

EVERYTHING = spec(
    "C = cholesky(S)\n"
    "X = solve(A, B) + inv(S) @ B / 2 - inv(A).T @ B ** 2 + T @ B + inv(L) @ B\n"
    "v = x @ A + A @ x + diag(A @ A) + sum(A, axis=0) * mean(A) + norm(A, axis=1) + solve(L, x)[::-1] + solve(A, x)\n"
    "Y = block([[C + 0.1 * eye(5), B], [B.T, eye(2)]])[1:, ::2] * exp(a)\n"
    "s = logdet(S) + logdet(A) + trace(outer(x, v) @ diag(x)) + sqrt(x @ x) + log(a) + A[1, -1]",
    outputs=["X", "v", "Y", "s"],
    S=(5, 5, "spd"),
    A=(5, 5),
    L=(5, 5, "lower_triangular"),
    T=(5, 5, "tridiagonal"),
    B=(5, 2),
    x=(5,),
    a=("positive",),
)


@pytest.mark.parametrize(("framework", "mode"), MODES)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_the_whole_language_in_the_dtype_asked_for(framework, mode, dtype):
    assert_all_agree(EVERYTHING | {"dtype": dtype}, f"{framework}:{mode}")


@pytest.mark.parametrize(
    ("framework", "interfaces"),
    [
        ("numpy", "operator matmul multi_dot einsum"),
        ("jax", "operator matmul multi_dot einsum"),
        ("torch", "operator matmul multi_dot einsum"),
        ("tensorflow", "operator matmul einsum tridiagonal_matmul"),
    ],
)
def test_each_interface_that_a_framework_has_is_used_and_right(framework, interfaces):
    case = spec(
        "x @ A.T @ B @ y + sum(T @ B @ B.T + T.T @ x)", A=(4, 4), B=(4, 3), T=(4, 4, "tridiagonal"), x=(4,), y=(3,)
    )
    case["interfaces"] = ["operator", "matmul", "multi_dot", "einsum", "tridiagonal_matmul"]
    programs = variant_programs(analyse(check_spec(case)), framework, "eager")
    assert list(programs) == ["positive", "negative", *interfaces.split()]
    operands = data(case)
    for name in interfaces.split():
        program = programs[name]
        assert (" @ " if name == "operator" else f"{name}(") in program.source
        function = program.build()

        def by_name(function=function, **arrays):
            return function(*arrays.values())

        by_name.source = program.source
        assert_computes(by_name, framework, case, operands, evaluate(case, operands))


@pytest.mark.parametrize(("framework", "mode"), MODES)
@pytest.mark.parametrize(
    "name", ["cse_sum", "loop_invariant", "partial_product", "chain_left_to_right", "syrk", "gemm"]
)
def test_the_negative_reference_really_does_the_extra_work(framework, mode, name, monkeypatch):
    """Every product reaches the framework or BLAS on its own, with real data, on every call."""
    problem = analyse(check_spec(str(SUITE / f"{name}.yaml")), {"n": 24})
    program = variant_programs(problem, framework, mode)["negative"]
    rng, products = np.random.default_rng(0), []
    operands = [array(each.shape, each.properties, rng).astype("float32") for each in problem.operands.values()]
    operands = [program.target.to_device(each, "cpu") for each in operands]

    def counted(original, inner):
        def call(*arguments, **options):
            result = original(*arguments, **options)
            # A tracer has no values to copy, so this would raise inside any compiler.
            products.append(2 * program.target.to_host(result).size * inner(*arguments))
            return result

        return call

    def as_counted(routine):
        return lambda *given: routine(*given).view(kind)

    if program.framework == "numpy":
        kind = type("Counted", (np.ndarray,), {"__matmul__": np.ndarray.__matmul__})
        monkeypatch.setattr(kind, "dot", counted(np.ndarray.dot, lambda a, b: a.shape[-1]))
        operands = [each.view(kind) for each in operands]
        monkeypatch.setattr(blas, "sgemm", counted(as_counted(blas.sgemm), lambda *given: given[1].shape[not given[5]]))
        monkeypatch.setattr(blas, "sgemv", counted(blas.sgemv, lambda _, a, x, *flags: len(x)))
    kind = type(operands[0])
    monkeypatch.setattr(kind, "__matmul__", counted(kind.__matmul__, lambda a, b: a.shape[-1]))
    function = program.build()
    function(*operands)
    products.clear()
    function(*operands)
    wanted = {"cse_sum": 2, "loop_invariant": 3}.get(name, 1) * 2 * 24**3 + (name == "chain_left_to_right") * 2 * 24**2
    assert sum(products) == wanted
    assert name != "gemm" or len(products) == 24


def in_a_worker(framework, code, threads=1, **variables):
    environment = os.environ | get_target(framework).environment(threads, "cpu") | variables
    start = (
        "import json, time, numpy\n"
        "from specc.compiler import compile_spec\n"
        "from specc.compiler.targets import get_target\n"
        f"target = get_target({framework!r})\n"
        f"target.start({threads}, 'cpu', 'float32')\n"
    )
    return subprocess.run([sys.executable, "-c", start + code], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("mode", ["numpy", "jax:jit", "torch:eager", "tensorflow:function", "tensorflow:xla"])
def test_one_thread_means_one_core(mode):
    framework = mode.partition(":")[0]
    case = spec("A @ A", dtype="float32", A=(1200, 1200))
    done = in_a_worker(
        framework,
        f"written = compile_spec({case!r}, {mode!r}).written\n"
        "A = target.to_device(numpy.ones((1200, 1200), 'float32'), 'cpu')\n"
        "target.to_host(written(A))\n"
        "wall, cpu = time.perf_counter(), time.process_time()\n"
        "for _ in range(8): target.to_host(written(A))\n"
        "print(json.dumps([(time.process_time() - cpu) / (time.perf_counter() - wall), target.threads_in_effect()]))",
    )
    assert done.returncode == 0, done.stderr
    cores_used, in_effect = json.loads(done.stdout)
    assert cores_used < 1.25
    assert set(in_effect.values()) == {1}
    assert {"openblas (numpy)", "openblas (scipy)"} <= in_effect.keys() or sys.platform != "linux"


@pytest.mark.parametrize(
    ("framework", "variables"),
    [
        ("jax", {"JAX_DISABLE_JIT": "1"}),
        ("torch", {"TORCHDYNAMO_DISABLE": "1"}),
        ("torch:script", {"PYTORCH_JIT": "0"}),
    ],
)
def test_a_compiled_mode_never_runs_uncompiled(framework, variables):
    code = f"compile_spec({spec('A @ A', A=(2, 2))!r}, {framework!r}).written(numpy.eye(2))"
    done = in_a_worker(framework.partition(":")[0], code, **variables)
    assert "FrameworkUnavailable" in done.stderr and "uncompiled" in done.stderr


def test_tensorflow_never_runs_a_function_eagerly():
    config = get_target("tensorflow").load().config
    config.run_functions_eagerly(True)
    try:
        with pytest.raises(FrameworkUnavailable, match="uncompiled"):
            compile_spec(spec("A @ A", A=(2, 2)), "tensorflow").written(np.eye(2))
    finally:
        config.run_functions_eagerly(False)


def test_an_unknown_framework_or_mode_lists_the_known_ones():
    with pytest.raises(ValueError, match="choose from numpy, jax"):
        compile_spec(EVERYTHING, "jacks")
    with pytest.raises(ValueError, match="jax has no mode 'xla'; choose from jit, eager"):
        compile_spec(EVERYTHING, "jax:xla")
