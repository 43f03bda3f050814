"""From the search's choices to kernel calls, with vectors and scalars in their NumPy shapes again.

A term with a dimension of 1 may be held with or without that axis. Each kernel asks for the shape
that it needs, and the views that this takes are free.
"""

from collections.abc import Sequence
from typing import Any

from .kernels import KERNELS, VECTOR_FORMS, Shape
from .normalise import Goals
from .operations import as_array
from .plan import Call, Plan, broadcast_shape, number, product_shape, reshaped, schedule, transposed
from .search import PAID, Choice
from .sharing import Solution
from .steps import COMBINATION, LEAF, SAME, is_known_symmetric
from .terms import Apply, Elementwise, Leaf, Term, is_number

# A call's result, and the term that it holds.
Held = tuple[Call, Term]


def lower(written: Plan, goals: Goals, solution: Solution) -> Plan:
    lowering = _Lowering()
    results = []
    for place, root in enumerate(solution.roots):
        call = lowering.call(root)
        if place < len(goals.stored):
            lowering.stored[goals.stored[place]] = call
        else:
            results.append(call)
    outputs = tuple(reshaped(call, wanted.shape) for call, wanted in zip(results, written.outputs, strict=True))
    outputs = tuple(as_array(call.options["value"]) if call.kernel == "number" else call for call in outputs)
    return Plan(written.parameters, schedule(outputs), outputs, tuple(lowering.rules))


class _Lowering:
    def __init__(self) -> None:
        self.stored: dict[Term, Call] = {}
        self.rules: dict[str, None] = {}
        self._done: dict[Choice, Call] = {}

    def call(self, choice: Choice) -> Call:
        if choice in self._done:
            return self._done[choice]
        step, term = choice.step, choice.term
        inputs = []
        for part in choice.inputs:
            inputs.append((self.call(part), part.term))
        if step.rule:
            self.rules[step.rule] = None
        if step.kernel in (SAME, PAID):
            result = inputs[0][0]
        elif step.kernel == LEAF:
            assert isinstance(term, Leaf)
            result = self.stored.get(term, term.source)
        elif step.kernel == COMBINATION:
            result = _combination(choice, inputs)
        else:
            result = kernel_call(step.kernel, term.T if step.flipped else term, inputs, dict(step.options))
        if step.flipped:
            result = transposed(result)
        if choice.is_shared:
            self._done[choice] = result
        return result


def _shape(term: Term) -> Shape:
    return term.rows, term.columns


def _matrix(held: Held) -> Call:
    return reshaped(held[0], _shape(held[1]))


def _vector(held: Held) -> Call:
    return reshaped(held[0], (held[1].size,))


def _scalar(held: Held) -> Call:
    return reshaped(held[0], ())


def _right_side(held: Held) -> Call:
    return _vector(held) if held[1].columns == 1 else _matrix(held)


def kernel_call(kernel: str, term: Term, inputs: Sequence[Held], options: dict[str, Any]) -> Call:
    shape = _shape(term)
    if isinstance(term, Apply) and kernel == term.kernel:
        arguments = [reshaped(call, wanted) for (call, _), wanted in zip(inputs, term.argument_shapes, strict=True)]
        return _function(kernel, arguments, term.shape, options)
    if isinstance(term, Elementwise) or kernel in ("multiply", "divide"):
        return _elementwise(kernel, inputs)
    match kernel, inputs:
        case "full", []:
            filled = Call(kernel, (), (term.size,) if term.is_vector else shape, options)
            return number(options["value"]) if term.is_scalar else filled
        case "diag", [entries]:
            return Call(kernel, (_vector(entries),), shape)
        case "index", [whole]:
            return _index(whole, *options["indices"])
        case "matmul", [left, right]:
            return _matmul(left, right)
        case "gemm", [left, right]:
            return blas_product(_matrix(left), _matrix(right))
        case "row_dots", [left, right]:
            return Call(kernel, (_matrix(left), _matrix(right)), (term.rows,))
        case "nonsingular", [(call, _)]:
            tested = call if call.kernel != "number" else reshaped(call, (1,))
            return Call(kernel, (tested,), tested.shape, options)
        case "band_product", _:
            return Call(kernel, tuple(map(_vector, inputs)), (term.rows,))
        case "syrk" | "syr2k", _:
            arguments = list(map(_right_side, inputs))
        case _, [matrix, other] if kernel != "gemmt":
            arguments = [_matrix(matrix), _right_side(other)]
            shape = arguments[1].shape
        case _:
            arguments = list(map(_matrix, inputs))
    if arguments and len(arguments[-1].shape) == 1:
        kernel = VECTOR_FORMS.get(kernel, kernel)
    result = Call(kernel, tuple(arguments), shape, options)
    return Call("mirror", (result,), shape) if KERNELS[kernel].writes_triangle else result


def _function(kernel: str, arguments: Sequence[Call], shape: Shape, options: dict[str, Any]) -> Call:
    if kernel in ("sum", "diagonal") and arguments[0].kernel == "transpose":
        arguments = arguments[0].arguments
        if options.get("axis") is not None:
            options["axis"] = 1 - options["axis"]
    # Frameworks' functions want an array first, where their operators take a number.
    if arguments and arguments[0].kernel == "number":
        arguments = [as_array(arguments[0].options["value"]), *arguments[1:]]
    return Call(kernel, tuple(arguments), shape, options)


def _index(whole: Held, rows: range, columns: range) -> Call:
    call, term = whole
    if call.kernel == "transpose":
        return transposed(_index((call.arguments[0], term.T), columns, rows))
    ranges = (rows, columns) if len(call.shape) == 2 else (columns if term.rows == 1 else rows,)
    indices = tuple(each[0] if len(each) == 1 else each for each in ranges)
    return Call("index", (call,), tuple(len(each) for each in ranges if len(each) > 1), {"indices": indices})


def _matmul(left: Held, right: Held) -> Call:
    """In the shapes that the factors have, so that a column stays a column."""
    (first, one), (second, other) = left, right
    if one.columns == 1 and len(first.shape) == len(second.shape) == 1 and one.rows > 1 < other.columns:
        return Call("outer", (first, second), (one.rows, other.columns))
    first = first if one.rows == 1 and first.shape == (one.columns,) else _matrix(left)
    second = second if other.columns == 1 and second.shape == (other.rows,) else _matrix(right)
    return Call("matmul", (first, second), product_shape(first.shape, second.shape), {"rank_one": one.columns == 1})


def _is_strided(call: Call) -> bool:
    while call.kernel in ("transpose", "reshape", "nonsingular"):
        call = call.arguments[0]
    return call.kernel == "index"


def blas_product(left: Call, right: Call) -> Call:
    """The BLAS call for the product of two matrices. Axes of length 1 are left out of its result."""
    (rows, inner), (_, columns) = left.shape, right.shape
    x = reshaped(left, (left.size,)) if 1 in (rows, inner) else left
    y = reshaped(right, (right.size,)) if 1 in (inner, columns) else right
    if inner == 1 and rows > 1 < columns:
        return Call("ger", (x, y), (rows, columns))
    if inner == 1:
        return Call("matmul", (left, right), (rows, columns))
    shape = product_shape(x.shape, y.shape)
    if _is_strided(left) or _is_strided(right):
        # SciPy's wrappers would copy a slice, where `@` hands BLAS its strides.
        return Call("matmul", (x, y), shape)
    if len(shape) == 1:
        return Call("gemv", (x, y) if columns == 1 else (transposed(y), x), shape)
    return Call("gemm" if shape else "dot", (x, y), shape)


def _aligned(inputs: Sequence[Held]) -> list[Call]:
    """In shapes that NumPy broadcasts as the terms do."""
    arrays = [held for held in inputs if not held[1].is_scalar]
    alike = all(term.is_vector and _shape(term) == _shape(arrays[0][1]) for _, term in arrays)
    flat = alike and any(len(call.shape) < 2 for call, _ in arrays)
    return [
        _scalar(held)
        if held[1].is_scalar
        else _vector(held)
        if flat
        else held[0]
        if held[1].rows == 1
        else _matrix(held)
        for held in inputs
    ]


def _elementwise(kernel: str, inputs: Sequence[Held], **options: Any) -> Call:
    arguments = _aligned(inputs)
    if all(argument.kernel == "number" for argument in arguments):
        arguments[0] = as_array(arguments[0].options["value"])
    shape: Shape = ()
    for argument in arguments:
        shape = broadcast_shape(shape, argument.shape)
    return Call(kernel, tuple(arguments), shape, options)


def _combination(choice: Choice, inputs: Sequence[Held]) -> Call:
    """Σ αᵢMᵢ as a running total, with the products that BLAS can accumulate last."""
    term, bodies = choice.term, choice.inputs[1::2]
    parts = list(zip(inputs[::2], inputs[1::2], choice.step.options["diagonal"], bodies, strict=True))

    def turn(body: Choice) -> int:
        return body.traits.accumulates and 2 - body.traits.writes_triangle

    parts.sort(key=lambda part: not part[2] and turn(part[3]))
    # A diagonal is added to something, and a + b is exactly b + a.
    first = next(place for place, part in enumerate(parts) if not part[2])
    if first == 0 and len(parts) > 1 and not parts[1][2] and not turn(parts[1][3]):
        first = int(is_number(parts[1][0][1], 1) and not is_number(parts[0][0][1], 1))
    scalar, body, _, _ = parts.pop(first)
    total = body[0] if is_number(scalar[1], 1) else _scaled(scalar, body)
    symmetric = is_known_symmetric(body[1])
    for scalar, body, on_diagonal, _ in parts:
        if on_diagonal:
            entries = _scalar(body) if body[1].is_scalar else _vector(body)
            total = Call("add_diagonal", (total, entries), total.shape)
            continue
        symmetric = symmetric and is_known_symmetric(body[1])
        pair = [(total, term), body]
        if is_number(scalar[1], 1) or is_number(scalar[1], -1):
            total = _elementwise("add" if is_number(scalar[1], 1) else "subtract", pair, symmetric=symmetric)
        else:
            total = _elementwise("axpy", [*pair, scalar], symmetric=symmetric)
    return total


def _scaled(scalar: Held, body: Held) -> Call:
    return _elementwise("negative", [body]) if is_number(scalar[1], -1) else _elementwise("multiply", [scalar, body])
