"""The language's operators and functions: what each accepts, and the shape that it gives."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from .kernels import Shape
from .plan import Call, broadcast_shape, number, product_shape, reshaped

# Sizes, loop variables and literals are known while compiling; the rest is computed by a call.
Value = Call | int | float
Index = int | slice | None


class Misuse(Exception):
    """An operation that cannot be done. `{0}` and `{1}` in the texts stand for its arguments as written."""

    def __init__(self, message: str, help: str | None = None) -> None:
        self.message, self.help = message, help


def describe(shape: Shape) -> str:
    return " × ".join(map(str, shape)) or "scalar"


def shape_of(value: Value) -> Shape:
    return value.shape if isinstance(value, Call) else ()


def as_array(value: Value) -> Call:
    if isinstance(value, Call):
        return value
    if not isinstance(value, int | float):
        raise Misuse("expected an array or a number here")
    return Call("full", (), (), {"value": value})


ELEMENTWISE = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "**": "power"}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": math.pow,
}


def _constant(function: Callable[..., float], *arguments: float) -> float:
    try:
        value = function(*arguments)
        if math.isfinite(value):
            return value
    except (ArithmeticError, ValueError):
        pass
    raise Misuse("this has no finite value")


def binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol == "@":
        return _matmul(as_array(left), as_array(right))
    if not isinstance(left, Call) and not isinstance(right, Call):
        value = _constant(ARITHMETIC[symbol], left, right)
        whole = symbol == "**" and isinstance(left, int) and isinstance(right, int) and right >= 0
        return left**right if whole else value
    if symbol not in ELEMENTWISE:
        raise Misuse(f"{symbol} works only on sizes, loop variables and numbers")
    if symbol == "/" and right == 0:
        raise Misuse("division by zero")
    shapes = shape_of(left), shape_of(right)
    for one, other in zip(*map(reversed, shapes), strict=False):
        if one != other and 1 not in (one, other):
            raise Misuse(
                f"cannot broadcast {{0}} ({describe(shapes[0])}) with {{1}} ({describe(shapes[1])}) "
                f"for {symbol}: {one} ≠ {other}",
                "the matrix product is written @" if symbol == "*" and shapes[0][-1] == shapes[1][0] else None,
            )
    arguments = tuple(side if isinstance(side, Call) else number(side) for side in (left, right))
    return Call(ELEMENTWISE[symbol], arguments, broadcast_shape(*shapes))


def _matmul(left: Call, right: Call) -> Call:
    if not left.shape or not right.shape:
        raise Misuse(f"@ needs vectors or matrices, and {{{int(bool(left.shape))}}} is a scalar", "scale with *")
    if left.shape[-1] != right.shape[0]:
        help = None
        if len(left.shape) == 2 and left.shape[0] == right.shape[0]:
            help = "{0}.T @ {1} would fit"
        elif len(right.shape) == 2 and left.shape[-1] == right.shape[1]:
            help = "{0} @ {1}.T would fit"
        raise Misuse(
            f"cannot multiply {{0}} ({describe(left.shape)}) by {{1}} ({describe(right.shape)}): "
            f"{left.shape[-1]} ≠ {right.shape[0]}",
            help,
        )
    return Call("matmul", (left, right), product_shape(left.shape, right.shape))


def negative(value: Value) -> Value:
    return Call("negative", (value,), value.shape) if isinstance(value, Call) else -value


def transpose(value: Value) -> Value:
    if isinstance(value, Call) and len(value.shape) == 2:
        return Call("transpose", (value,), value.shape[::-1])
    return value


def subscript(value: Value, indices: Sequence[Index]) -> Call:
    array = as_array(value)
    given = [index for index in indices if index is not None]
    if len(given) > len(array.shape):
        raise Misuse(f"too many indices for {{0}} ({describe(array.shape)})")
    lengths = iter(array.shape)
    picks: list[int | range] = []
    shape: list[int] = []
    for index in [*indices, *[slice(None)] * (len(array.shape) - len(given))]:
        if index is None:
            shape.append(1)
            continue
        axis = range(next(lengths))
        if isinstance(index, slice):
            if index.step == 0:
                raise Misuse("a slice's step cannot be 0")
            picks.append(axis[index])
            shape.append(len(axis[index]))
        elif -len(axis) <= index < len(axis):
            picks.append(axis[index])
        else:
            raise Misuse(f"index {index} is out of range for {{0}} ({describe(array.shape)})")
    if len(shape) > 2:
        raise Misuse("arrays have at most 2 dimensions")
    if picks != [range(length) for length in array.shape]:
        kept = tuple(len(pick) for pick in picks if isinstance(pick, range))
        array = Call("index", (array,), kept, {"indices": tuple(picks)})
    return array if array.shape == tuple(shape) else Call("reshape", (array,), tuple(shape))


def _square(function: str, value: Value) -> Call:
    matrix = as_array(value)
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise Misuse(f"{function} needs a square matrix, and {{0}} is {describe(matrix.shape)}")
    return matrix


def _of_square(function: str, scalar: bool = False) -> Callable[[Value], Call]:
    def apply(a: Value) -> Call:
        matrix = _square(function, a)
        return Call(function, (matrix,), () if scalar else matrix.shape)

    return apply


def _solve(a: Value, b: Value) -> Call:
    matrix, right = _square("solve", a), as_array(b)
    if right.shape[:1] != matrix.shape[:1]:
        raise Misuse(
            f"cannot solve {{0}} ({describe(matrix.shape)}) for {{1}} ({describe(right.shape)}): "
            f"the right-hand side needs {matrix.shape[0]} rows"
        )
    return Call("solve", (matrix, right), right.shape)


def _lengths(function: str, values: Sequence[object]) -> Shape:
    lengths = tuple(value for value in values if type(value) is int and value >= 0)
    if len(lengths) != len(values) or len(lengths) > 2:
        raise Misuse(f"{function} needs one or two whole numbers, known from the sizes", "divide sizes with //")
    return lengths


def _eye(n: Value, m: Value | None = None) -> Call:
    return Call("eye", (), _lengths("eye", [n, n if m is None else m]))


def _outer(a: Value, b: Value) -> Call:
    left, right = (reshaped(side, (side.size,)) for side in (as_array(a), as_array(b)))
    return Call("outer", (left, right), (left.size, right.size))


def _diag(v: Value) -> Call:
    array = as_array(v)
    if not array.shape:
        raise Misuse("diag needs a vector or a matrix, and {0} is a scalar")
    if len(array.shape) == 1:
        return Call("diag", (array,), array.shape * 2)
    return Call("diagonal", (array,), (min(array.shape),))


def _trace(a: Value) -> Call:
    matrix = as_array(a)
    if len(matrix.shape) != 2:
        raise Misuse(f"trace needs a matrix, and {{0}} is {describe(matrix.shape)}")
    return Call("trace", (matrix,), ())


def _reduce(function: str, value: Value, axis: object, keepdims: object) -> Call:
    array = as_array(value)
    rank = len(array.shape)
    if axis is None:
        axes = list(range(rank))
    elif type(axis) is int and -rank <= axis < rank:
        axes = [axis % rank]
    else:
        raise Misuse(f"{{0}} ({describe(array.shape)}) has no such axis")
    if not isinstance(keepdims, bool):
        raise Misuse("keepdims is True or False")
    if function == "mean" and any(array.shape[each] == 0 for each in axes):
        raise Misuse("{0} is empty, so it has no mean")
    kept = tuple(length for each, length in enumerate(array.shape) if each not in axes)
    source = array if rank else reshaped(array, (1,))
    result = Call(function, (source,), kept, {"axis": axes[0] if kept else None})
    padded = tuple(1 if each in axes else length for each, length in enumerate(array.shape))
    return reshaped(result, padded) if keepdims else result


def _sum_like(function: str) -> Callable[..., Call]:
    return lambda a, axis=None, *, keepdims=False: _reduce(function, a, axis, keepdims)


def _norm(x: Value, *, axis: object = None, keepdims: object = False) -> Call:
    # NumPy's second argument is `ord`, so here an axis is given by name only.
    return _reduce("norm", x, axis, keepdims)


def _block(arrays: object) -> Call:
    if not isinstance(arrays, list) or not arrays:
        raise Misuse("block needs a list of rows", "block([[A, B], [C, D]])")
    nested = isinstance(arrays[0], list)
    if nested and not all(isinstance(row, list) and row for row in arrays):
        raise Misuse("each row of a block is a list of at least one array", "block([[A, B], [C, D]])")
    rows = [[as_array(part) for part in row] for row in (arrays if nested else [arrays])]
    flat = not nested and all(len(part.shape) < 2 for part in rows[0])
    rows = [[reshaped(part, (1, 1, *part.shape)[-2:]) for part in row] for row in rows]
    for place, row in enumerate(rows, start=1):
        if len({part.shape[0] for part in row}) > 1:
            shapes = ", ".join(describe(part.shape) for part in row)
            raise Misuse(f"the parts in row {place} of the block differ in height: {shapes}")
    widths = [sum(part.shape[1] for part in row) for row in rows]
    if len(set(widths)) > 1:
        raise Misuse(f"the rows of the block differ in width: {', '.join(map(str, widths))}")
    shape = (sum(row[0].shape[0] for row in rows), widths[0])
    parts = tuple(part for row in rows for part in row)
    result = Call("block", parts, shape, {"row_lengths": tuple(map(len, rows))})
    return reshaped(result, shape[1:]) if flat else result


def _elementwise(function: str) -> Callable[[Value], Value]:
    def apply(x: Value) -> Value:
        if isinstance(x, int | float):
            return _constant(getattr(math, function), x)
        return Call(function, (as_array(x),), x.shape)

    return apply


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "block": _block,
    "cholesky": _of_square("cholesky"),
    "diag": _diag,
    "exp": _elementwise("exp"),
    "eye": _eye,
    "inv": _of_square("inv"),
    "log": _elementwise("log"),
    "logdet": _of_square("logdet", scalar=True),
    "mean": _sum_like("mean"),
    "norm": _norm,
    "outer": _outer,
    "solve": _solve,
    "sqrt": _elementwise("sqrt"),
    "sum": _sum_like("sum"),
    "trace": _trace,
}
