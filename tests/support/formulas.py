"""Specs in one line, data with given properties, and NumPy's own reading of a formula."""

import re

import numpy as np

from specc.compiler import compile_spec
from specc.compiler.targets import get_target


class IllConditioned(Exception):
    pass


def spec(expression, optimize=None, outputs=None, dtype="float64", **operands):
    """An operand is a shape, or a shape followed by properties: `L=(4, 4, "lower_triangular")`."""
    declared = {
        name: {
            "shape": [each for each in parts if not isinstance(each, str)],
            "properties": [each for each in parts if isinstance(each, str)],
        }
        for name, parts in operands.items()
    }
    result = {
        "kind": "expression",
        "name": "test",
        "dtype": dtype,
        "operands": declared,
        "expression": expression,
    }
    return result | {key: value for key, value in (("optimize", optimize), ("outputs", outputs)) if value is not None}


def array(shape, properties, rng):
    values = rng.standard_normal(shape)
    if len(shape) < 2 or shape == (1, 1):
        return np.abs(values) + 0.5 if {"positive", "spd", "spsd"} & set(properties) else values + np.sign(values) / 2
    rows, columns = shape
    if "orthogonal" in properties:
        q = np.linalg.qr(rng.standard_normal((max(shape), min(shape))))[0]
        return q if rows >= columns else q.T
    if "spsd" in properties:
        return values[:, 1:] @ values[:, 1:].T / rows
    values /= 2 * np.sqrt(max(shape))
    definite = "spd" in properties or "positive" in properties
    values += np.eye(*shape) * rng.uniform(1.5, 2, columns) * (1 if definite else rng.choice([-1, 1], columns))
    if "symmetric" in properties or "spd" in properties:
        values = (values + values.T) / 2
    if "tridiagonal" in properties:
        values = np.triu(np.tril(values, 1), -1)
    if "lower_triangular" in properties or "diagonal" in properties:
        values = np.tril(values)
    if "upper_triangular" in properties or "diagonal" in properties:
        values = np.triu(values)
    return values


def data(spec, seed=0, order="C"):
    rng = np.random.default_rng(seed)
    return {
        name: np.array(array(tuple(each["shape"]), each["properties"], rng), spec["dtype"], order=order)
        for name, each in spec["operands"].items()
    }


def _conditioned(function, worst):
    def checked(matrix, *others):
        singular_values = np.linalg.svd(matrix, compute_uv=False)
        if not singular_values[-1] > max(singular_values[0], 1) / worst:
            raise IllConditioned
        return function(matrix, *others)

    return checked


def evaluate(spec, operands, worst=np.inf):
    """The outputs as Python and NumPy compute them from the same text, in float64."""
    names = {name: getattr(np, name) for name in "eye outer diag trace sum block exp log sqrt mean".split()}  # noqa: SIM905
    names |= {
        "norm": np.linalg.norm,
        "logdet": _conditioned(lambda matrix: np.linalg.slogdet(matrix)[1], worst),
    }
    names |= {name: _conditioned(getattr(np.linalg, name), worst) for name in ("inv", "solve", "cholesky")}
    names |= {name: np.array(value, np.float64)[()] for name, value in operands.items()}
    # `+=` rebinds, where NumPy's would change the array.
    lines = [re.sub(r"(\w+) ([-+])= (.*)", r"\1 = \1 \2 (\3)", line) for line in spec["expression"].splitlines()]
    if "outputs" not in spec:
        lines[-1] = re.sub(r"^(\s*)", r"\1result = ", lines[-1])
    exec("\n".join(lines), names)
    return [np.asarray(names[name], np.float64) for name in spec.get("outputs", ["result"])]


def assert_computes(function, framework, spec, operands, expected, tolerance=None):
    """The right values, shapes and dtype, with the arguments left as they were."""
    target = get_target(framework.partition(":")[0])
    device = target.devices[0]
    given = {name: target.to_device(value.copy(order="K"), device) for name, value in operands.items()}
    outputs = function(**given)
    outputs = outputs if len(expected) > 1 else (outputs,)
    assert type(outputs) is tuple and len(outputs) == len(expected)
    tolerance = tolerance or (1e-9 if spec["dtype"] == "float64" else 1e-4)
    for output, wanted in zip(outputs, expected, strict=True):
        actual = target.to_host(output)
        assert (actual.shape, actual.dtype) == (wanted.shape, spec["dtype"]), function.source
        assert np.linalg.norm(actual - wanted) <= tolerance * max(np.linalg.norm(wanted), 1), function.source
    for name, value in operands.items():
        assert np.array_equal(target.to_host(given[name]), value), f"{name} was changed by\n{function.source}"


def assert_all_agree(spec, framework="numpy", operands=None, expected=None):
    """The written, positive and negative callables match NumPy, in C and Fortran order."""
    compiled = compile_spec(spec, framework)
    operands = operands or data(spec)
    expected = expected or evaluate(spec, operands)
    mixed = {name: np.array(value, order="CF"[place % 2]) for place, (name, value) in enumerate(operands.items())}
    fortran = {name: np.array(value, order="F") for name, value in operands.items()}
    for arrays in (operands, fortran, mixed) if framework == "numpy" else (mixed,):
        for function in (compiled.written, compiled.positive, compiled.negative):
            assert_computes(function, framework, spec, arrays, expected)
    return compiled
