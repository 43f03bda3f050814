"""The formula as written, evaluated from its syntax tree in float64. It shares no code with the planner."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from specc.compiler.syntax import tree

from .arithmetic import Arithmetic
from .deferred import Array, Deferred, Matrix, combination, form, product, take_rows

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
# Arguments that may be given by name instead of by position.
_ARGUMENT_ORDER = ("a", "b", "n", "m", "v", "x", "arrays")


def evaluate(
    program: Sequence[tree.Statement],
    names: Mapping[str, object],
    outputs: Sequence[str],
    arithmetic: Arithmetic,
) -> list[Matrix]:
    """The named outputs, or else the last value. `names` holds float64 operands and integer sizes."""
    evaluator = _Evaluator(dict(names), arithmetic)
    evaluator.run(program)
    return [_matrix(value) for value in [evaluator.names[name] for name in outputs] or [evaluator.last]]


def _matrix(value: Any) -> Matrix:
    return value if isinstance(value, Deferred) else np.asarray(value, np.float64)


def _array(value: Any) -> Array:
    return form(_matrix(value))


class _Evaluator:
    """Values are Python integers (sizes and indices), NumPy arrays and deferred matrices."""

    def __init__(self, names: dict[str, Any], arithmetic: Arithmetic) -> None:
        self.names = names
        self.last: Any = None
        self._arithmetic = arithmetic

    def run(self, statements: Sequence[tree.Statement]) -> None:
        for statement in statements:
            match statement:
                case tree.Assign(targets, value):
                    self.last = self.names[targets[0].name] = self._value(value)
                case tree.Loop(variable, bounds, body):
                    for turn in range(*map(self._value, bounds)):
                        self.names[variable.name] = turn
                        self.run(body)
                case _:
                    self.last = self._value(statement)

    def _value(self, node: tree.Expression | tree.Slice | None) -> Any:
        match node:
            case tree.Constant(value):
                return value
            case tree.Name(name):
                return self.names[name]
            case tree.Unary(sign, operand):
                value = self._value(operand)
                return self._binary("*", -1, value) if sign == "-" else value
            case tree.Binary():
                return self._chain(node)
            case tree.Attribute(value, "T"):
                return _matrix(self._value(value)).T
            case tree.Slice(start, stop, step):
                return slice(self._value(start), self._value(stop), self._value(step))
            case tree.Subscript(value, indices):
                return _subscript(_matrix(self._value(value)), tuple(map(self._value, indices)))
            case tree.ListOf(items):
                return [self._value(item) for item in items]
            case tree.Call(function, arguments, keywords):
                options = {name.name: self._value(value) for name, value in keywords}
                named = [options.pop(name) for name in _ARGUMENT_ORDER if name in options]
                return self._call(function, [*map(self._value, arguments), *named], options)
            case None:
                return None
        raise ValueError(f"the check cannot evaluate {node}")

    def _chain(self, node: tree.Expression) -> Any:
        """A long sum or product is a left-deep tree, too deep for recursion."""
        steps = []
        while isinstance(node, tree.Binary):
            steps.append(node)
            node = node.left
        value = self._value(node)
        for step in reversed(steps):
            value = self._binary(step.operator, value, self._value(step.right))
        return value

    def _binary(self, sign: str, left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int) and sign != "/" and (sign != "**" or right >= 0):
            return _OPERATORS[sign](left, right)
        left, right = _matrix(left), _matrix(right)
        if sign == "@":
            return product(left, right, self._arithmetic.multiply)
        rounded = self._arithmetic.rounded
        if isinstance(left, Deferred) or isinstance(right, Deferred):
            if sign in ("+", "-") and left.shape == right.shape:
                return combination(rounded, (1, left), (1 if sign == "+" else -1, right))
            if sign == "*" and left.ndim == 0:
                return combination(rounded, (float(left), right))
            if sign in ("*", "/") and right.ndim == 0:
                return combination(rounded, (float(_OPERATORS[sign](1, right)), left))
        if sign == "**":
            # An exponent stays exact: a negative base has no power that is nearly an integer.
            return rounded(rounded(form(left)) ** form(right))
        return _OPERATORS[sign](rounded(form(left)), rounded(form(right)))

    def _call(self, function: str, arguments: list[Any], options: dict[str, Any]) -> Any:
        arithmetic = self._arithmetic
        match function, arguments:
            case "dot" | "matmul", [left, right]:
                return self._binary("@", left, right)
            case "transpose", [value]:
                return _matrix(value).T
            case "eye", _:
                return np.eye(*arguments)
            case "block", [rows]:
                return np.block(_blocks(rows))
            case "outer", [left, right]:
                return product(_array(left).reshape(-1, 1), _array(right).reshape(1, -1), arithmetic.multiply)
            case "diag", [value]:
                return np.diag(_array(value))
            case "trace", [matrix]:
                return arithmetic.total(np.diagonal(_array(matrix)), None, False)
            case "sum" | "mean" | "norm", [value, *axis]:
                return self._reduce(function, _array(value), *axis, **options)
            case "exp", [value]:
                return arithmetic.rounded(np.exp(arithmetic.rounded(_array(value))))
            case "log" | "sqrt", [value]:
                argument = arithmetic.in_domain(arithmetic.rounded(_array(value)))
                return arithmetic.rounded(getattr(np, function)(argument))
            case "inv", [matrix]:
                return arithmetic.invert(_array(matrix))
            case "solve", [matrix, right]:
                return product(arithmetic.invert(_array(matrix)), _matrix(right), arithmetic.multiply)
            case "cholesky", [matrix]:
                return np.linalg.cholesky(arithmetic.factorised(_array(matrix)))
            case "logdet", [matrix]:
                square = _array(matrix)
                return arithmetic.rounded(np.linalg.slogdet(arithmetic.factorised(square))[1], len(square))
        raise ValueError(f"the check cannot evaluate {function} with {len(arguments)} arguments")

    def _reduce(self, function: str, value: Array, axis: int | None = None, keepdims: bool = False) -> Any:
        total = self._arithmetic.total(np.square(value) if function == "norm" else value, axis, keepdims)
        if function == "mean":
            return total / (value.size if axis is None else value.shape[axis])
        return np.sqrt(self._arithmetic.in_domain(total)) if function == "norm" else total


def _blocks(items: Any) -> Any:
    return [_blocks(item) for item in items] if isinstance(items, list) else _array(items)


def _subscript(value: Matrix, indices: tuple[Any, ...]) -> Any:
    if not isinstance(value, Deferred) or None in indices:
        return form(value)[indices]
    rows, columns = (*indices, slice(None))[:2]
    wanted_rows, wanted_columns = np.arange(value.shape[0])[rows], np.arange(value.shape[1])[columns]
    if wanted_rows.size <= wanted_columns.size:
        block = take_rows(value, wanted_rows.ravel())[:, wanted_columns.ravel()]
    else:
        block = take_rows(value.T, wanted_columns.ravel())[:, wanted_rows.ravel()].T
    return block.reshape(wanted_rows.shape + wanted_columns.shape)
