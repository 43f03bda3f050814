"""The kernels that a spec defines by a formula. They become terms, as built-in ones do, and so fuse alike."""

from collections.abc import Callable
from typing import Any

from specc.schema import SpecError
from specc.schema.graph import KernelSpec

from ..syntax import parse_program, tree
from ..syntax.walker import Walker, suggestion
from .catalogue import Kernel, Misuse, require_same_size
from .datatypes import Border, Image
from .numbers import OPERATORS, calculate
from .planes import Data
from .terms import OutOfRange, Term, constant, maximum, minimum, saturate

MAX_OFFSET = 16
# Each function, and the least and the most arguments that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., Term], int, int | None]] = {
    "abs": (lambda value: abs(constant(value)), 1, 1),
    "min": (minimum, 2, None),
    "max": (maximum, 2, None),
}
_ONLY_INTEGERS = "a kernel's formula is integer arithmetic"


def formula_kernel(spec: KernelSpec) -> Kernel:
    """Raises SpecError; and so does the kernel, for a fault that only its inputs' formats bring out."""
    program = parse_program(spec.formula)

    def define(*images: Data) -> Data:
        named = dict(zip(spec.inputs, images, strict=True))
        require_same_size(**named)
        formula = _Formula(spec.formula, named)
        formula.run(program)
        if formula.faults or formula.last is None:
            raise SpecError(formula.faults or [spec.formula.fault(0, "the formula has no value")])
        return images[0].image(spec.output, constant(_pixel(formula.last)), saturate)

    # A kernel is checked even if the graph never calls it.
    define(*(Data.unknown(Image("U8", 1, 1), Border()) for _ in spec.inputs))
    return Kernel(spec.name, define, dict.fromkeys(spec.inputs, ("U8", "S16")))


def _pixel(value: Data | Term | int) -> Term | int:
    return value.pixel if isinstance(value, Data) else value


class _Formula(Walker[Data | Term]):
    max_operations = 2_000
    nameable = "one of the kernel's inputs or an earlier result"

    def _evaluate(self, node: tree.Expression) -> Data | Term | int:
        match node:
            case tree.Constant(value) if type(value) is int:
                return self._attempt(node, calculate, "+", value, 0)
            case tree.Constant(float()):
                raise self._fail(node, _ONLY_INTEGERS, "multiply and then divide: 3 * p // 10 for 0.3 * p")
            case tree.Name():
                return self._lookup(node)
            case tree.Unary(symbol, operand):
                return self._attempt(node, _operate, symbol, 0, _pixel(self._evaluate(operand)))
            case tree.Binary():
                return self._binary(node)
            case tree.Subscript():
                return self._neighbour(node)
            case tree.Call():
                return self._call(node)
        raise self._fail(node, "expected a pixel or a whole number here")

    def _combine(self, node: tree.Binary, left: Any, right: Any) -> Term | int:
        return self._attempt(node, _operate, node.operator, _pixel(left), _pixel(right))

    def _neighbour(self, node: tree.Subscript) -> Term:
        image = self._evaluate(node.value)
        if not isinstance(image, Data):
            raise self._fail(node, "only one of the kernel's inputs has neighbours")
        if len(node.indices) != 2 or any(isinstance(index, tree.Slice) for index in node.indices):
            raise self._fail(node, "a pixel takes two offsets: down, then across", "p[-1, 0] is the pixel above")
        down, across = self._each(self._integer, node.indices)
        if max(abs(down), abs(across)) > MAX_OFFSET:
            raise self._fail(node, f"an offset must be from -{MAX_OFFSET} to {MAX_OFFSET}")
        return image[down, across]

    def _call(self, node: tree.Call) -> Term | int:
        if node.function not in _FUNCTIONS:
            known = suggestion(node.function, _FUNCTIONS, "the functions are")
            raise self._fail(node, f"a kernel's formula has no function {node.function}", known)
        function, least, most = _FUNCTIONS[node.function]
        if node.keywords or not least <= len(node.arguments) <= (most or len(node.arguments)):
            raise self._fail(node, f"{node.function} takes {'one value' if most else 'two or more values'}")
        self._operations += len(node.arguments)
        return self._attempt(node, function, *map(_pixel, self._each(self._evaluate, node.arguments)))

    def _attempt(self, node: tree.Node, function: Callable[..., Any], *arguments: object) -> Term | int:
        self._count()
        try:
            value: Term | int = function(*arguments)
        except Misuse as misuse:
            raise self._fail(node, misuse.message, misuse.help) from None
        except OutOfRange:
            raise self._fail(node, "this can exceed 64 bits", "divide earlier") from None
        return int(value.low) if isinstance(value, Term) and value.operation == "constant" else value


def _operate(symbol: str, left: Term | int, right: Term | int) -> Any:
    if symbol == "/":
        raise Misuse(_ONLY_INTEGERS, "divide with //, which rounds down")
    if symbol == "**" and not (isinstance(right, int) and 0 <= right <= 64):
        raise Misuse("an exponent must be a whole number from 0 to 64")
    if isinstance(left, int) and isinstance(right, int):
        return calculate(symbol, left, right)
    if symbol in ("+", "-", "*"):
        return OPERATORS[symbol](left, right)
    if symbol == "**":
        assert isinstance(right, int)
        power: Term | int = 1
        for _ in range(right):
            power = power * left
        return power
    if symbol not in ("//", "%"):
        raise Misuse(f"pixels have no operator {symbol}")
    if constant(right).low < 1:
        raise Misuse("the divisor can be zero or negative", "divide by max(…, 1)")
    quotient = constant(left) // right
    if symbol == "//":
        return quotient
    # The limits change no value, and tell later operations how small a remainder is.
    return maximum(minimum(left - quotient * right, constant(right).high - 1), 0)
