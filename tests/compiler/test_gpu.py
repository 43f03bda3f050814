"""The GPU path. Only the tests marked `gpu` run any of it; the others read the source that it emits."""

import builtins
import json
import os
import subprocess
import symtable
import sys
from functools import cache
from importlib.resources import files
from random import Random

import numpy as np
import pytest
from formulas import IllConditioned, assert_computes, data, evaluate, spec
from random_programs import random_spec

from specc.compiler import analyse, check_spec, compile_spec, variant_programs
from specc.compiler.linalg.kernels import KERNELS
from specc.compiler.targets import FrameworkUnavailable, get_target
from specc.compiler.targets.spelling import SHARED

CUPY = get_target("cupy")
ON_GPU = ["cupy", "jax", "torch", "tensorflow"]
SUITE = sorted(path for path in (files("specc.specs") / "linalg").iterdir() if path.name.endswith(".yaml"))
# The toolkit and the interfaces rule these out.
NEVER_PLANNED = {"potri", "trtri", "getri", "gttrf", "gttrs", "multi_dot", "tridiagonal_matmul"}

OPERANDS = {
    "A": (40, 30),
    "B": (40, 30),
    "C": (40, 40),
    "L": (40, 40, "lower_triangular"),
    "U": (40, 40, "upper_triangular"),
    "S": (40, 40, "spd"),
    "Y": (40, 40, "symmetric"),
    "T": (40, 40, "tridiagonal"),
    "x": (40,),
    "y": (40,),
    "s": (),
    "D": (300, 300, "diagonal", "positive"),
    "V": (300, 3),
    "z": (300,),
}
# Each with a kernel that its positive reference calls.
FORMULAS = [
    ("gemm", "s * A @ B.T + C"),
    ("gemv", "C.T @ x - 2 * y"),
    ("dot", "x @ y"),
    ("ger", "C + s * outer(x, y)"),
    ("axpy", "exp(A) + s * B"),
    ("add_diagonal", "C + s * eye(40)"),
    ("symm", "Y @ A + B"),
    ("symm", "A.T @ Y"),
    ("symv", "s * Y @ x + y"),
    ("syrk", "A.T @ A"),
    ("syrk", "Y - s * A @ A.T"),
    ("syr", "Y + outer(x, x)"),
    ("syr2k", "A @ B.T + B @ A.T"),
    ("syr2", "outer(x, y) + outer(y, x)"),
    ("gemmt", "A.T @ Y @ A"),
    ("trmm", "s * L @ A"),
    ("trmm", "exp(A).T @ U"),
    ("trmv", "U @ x"),
    ("trsm", "solve(U, A)"),
    ("trsm", "A.T @ inv(L)"),
    ("trsv", "solve(L, x)"),
    ("tridiagonal_product", "T @ A"),
    ("band_product", "T.T @ x"),
    ("potrf", "solve(S, A)"),
    ("getrs", "solve(C, A)"),
    ("getrs", "solve(C.T, x)"),
    ("require", "solve(D + V @ V.T, z)"),
    ("row_dots", "diag(A @ B.T)"),
]


def programs(source, dtype=None):
    return variant_programs(analyse(check_spec(source), dtype=dtype), "cupy", device="gpu")


def assert_self_contained(source):
    module = symtable.symtable(source, "<emitted>", "exec")
    defined = {each.get_name() for each in module.get_symbols() if each.is_assigned() or each.is_imported()}
    scopes, used = [module], set()
    for scope in scopes:
        scopes += scope.get_children()
        used |= {each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced()}
    assert not used - defined - set(dir(builtins)), source


def run(*arguments, cwd, **environment):
    command = [sys.executable, "-P", "-m", "specc.runtime.cli", "run", *map(str, arguments), "--json"]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


def test_every_kernel_has_a_spelling_or_a_function():
    known = {*SHARED, *CUPY.spellings, *CUPY.library.parameters, "operand", "number"}
    assert KERNELS.keys() - known <= NEVER_PLANNED


@pytest.mark.parametrize("kernel", sorted(KERNELS.keys() & CUPY.library.parameters.keys()))
def test_a_kernel_brings_all_that_it_names(kernel):
    assert_self_contained("\n".join([*CUPY.library.preamble(kernel), kernel]))


@pytest.mark.parametrize(("kernel", "formula"), FORMULAS)
def test_structure_reaches_its_kernel(kernel, formula):
    positive = programs(spec(formula, **OPERANDS))["positive"]
    assert kernel in {call.kernel for call in positive.plan.calls}
    assert_self_contained(positive.source)


@pytest.mark.parametrize("source", [*SUITE, *(random_spec(Random(seed)) for seed in range(40))])
def test_emitted_source_names_nothing_undefined(source):
    for program in programs(source).values():
        assert NEVER_PLANNED.isdisjoint(program.kernels)
        assert_self_contained(program.source)


def test_blas_references_of_other_frameworks_run_on_cupy():
    problem = analyse(check_spec(spec("L @ A", **OPERANDS)))
    frameworks = {name: each.framework for name, each in variant_programs(problem, "jax", device="gpu").items()}
    assert frameworks == {"positive": "cupy", "negative": "cupy", "operator": "jax"}


def test_missing_cupy_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(FrameworkUnavailable, match=r'pip install "\.\[cupy\]"'):
        compile_spec(spec("A.T @ B", **OPERANDS), "cupy")


def test_tf32_is_refused(monkeypatch):
    monkeypatch.setenv("CUPY_TF32", "1")
    CUPY.use_dtype("float64")
    with pytest.raises(FrameworkUnavailable, match="unset CUPY_TF32"):
        CUPY.use_dtype("float32")


@cache
def why_no_gpu(framework):
    try:
        get_target(framework).require_device("gpu")
    except FrameworkUnavailable as error:
        return str(error)
    return None


def require_gpu(framework="cupy"):
    # CuPy first, so that a machine without it imports no other framework.
    if reason := why_no_gpu("cupy") or why_no_gpu(framework):
        pytest.skip(reason)


def assert_right_in_every_order(source, expected=None):
    compiled, operands = compile_spec(source, "cupy"), data(source)
    expected = expected or evaluate(source, operands)
    for orders in ("CC", "FF", "CF", "FC"):
        arrays = {
            name: np.array(value, order=orders[place % 2]) for place, (name, value) in enumerate(operands.items())
        }
        for function in (compiled.written, compiled.positive, compiled.negative):
            assert_computes(function, "cupy", source, arrays, expected)


def random_cases(count):
    """Those whose result rounding cannot spoil."""
    for seed in range(count):
        source = random_spec(Random(seed))
        try:
            with np.errstate(all="ignore"):
                expected = evaluate(source, data(source), worst=1e3)
        except (IllConditioned, np.linalg.LinAlgError):
            continue
        if all(np.isfinite(each).all() for each in expected):
            yield source, expected


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("formula", [formula for _, formula in FORMULAS])
def test_kernels_are_right(formula, dtype):
    require_gpu()
    assert_right_in_every_order(spec(formula, dtype=dtype, **OPERANDS))


@pytest.mark.gpu
def test_random_programs_are_right_on_cupy():
    require_gpu()
    for source, expected in random_cases(200):
        assert_right_in_every_order(source, expected)


@pytest.mark.gpu
@pytest.mark.parametrize("framework", ON_GPU[1:])
def test_random_programs_are_right_on_the_others(framework):
    require_gpu(framework)
    to_host = get_target(framework).to_host
    for source, expected in random_cases(30):
        outputs = compile_spec(source, framework, mode="eager", device="gpu").positive(**data(source))
        for output, wanted in zip(outputs if len(expected) > 1 else [outputs], expected, strict=True):
            actual = to_host(output)
            assert actual.shape == wanted.shape
            assert np.linalg.norm(actual - wanted) <= 1e-9 * max(np.linalg.norm(wanted), 1)


@pytest.mark.gpu
@pytest.mark.parametrize("formula", ["solve(C, x)", "inv(C)", "cholesky(S)", "solve(S, x)", "solve(L, x)"])
def test_a_failed_factorisation_raises(formula):
    require_gpu()
    import cupyx

    source = spec(formula, **OPERANDS)
    compiled, state = compile_spec(source, "cupy"), cupyx.geterr()
    zeros = {name: np.zeros_like(value) for name, value in data(source).items()}
    for function in (compiled.written, compiled.positive):
        with pytest.raises(np.linalg.LinAlgError):
            function(**zeros)
    assert cupyx.geterr() == state


@pytest.mark.gpu
@pytest.mark.parametrize("framework", ON_GPU)
def test_the_suite_runs_in_true_float32(framework, tmp_path):
    require_gpu(framework)
    options = ["--framework", framework, "--device", "gpu", "--size", "n=256", "--repeats", 3]
    done = run("builtin:linalg", *options, cwd=tmp_path, CUPY_TF32="1")
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)["results"]
    assert [(each["status"], each["settings"]["device"]) for each in results] == [("ok", "gpu")] * len(SUITE)
