"""Runs a program over shapes instead of arrays: the result is the plan as written, or its faults."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence

from specc.schema import Text
from specc.schema.limits import MAX_LENGTH

from ..syntax import tree
from ..syntax.walker import Unknown, Walker, suggestion
from . import operations
from .operations import FUNCTIONS, Misuse, Value
from .plan import Call, schedule

_OTHER_SPELLINGS = {
    **dict.fromkeys(("dot", "matmul"), "write A @ B"),
    **{name: f"write the product with @, and list {name} under `interfaces`" for name in ("multi_dot", "einsum")},
    "transpose": "write A.T",
    "identity": "write eye(n)",
    "slogdet": "logdet(A) is log |det(A)|",
}


class Checker(Walker[Value]):
    nameable = "an operand, a size or an earlier result"

    def __init__(self, text: Text, names: Mapping[str, Value | None]) -> None:
        super().__init__(text, names)
        self._made: list[Call] = []

    def calls(self, outputs: Iterable[Call]) -> tuple[Call, ...]:
        """Everything that the program computes, used or not, in the order it was written."""
        return schedule([*self._made, *outputs])

    def _assign(self, statement: tree.Assign) -> None:
        super()._assign(statement)
        if isinstance(self.last, Call) and self.last.name is None:
            self.last.name = statement.targets[0].name

    def _index(self, node: tree.Expression | tree.Slice | None) -> operations.Index:
        if isinstance(node, tree.Slice):
            return slice(*map(self._index, (node.start, node.stop, node.step)))
        if node is None or (isinstance(node, tree.Constant) and node.value is None):
            return None
        return self._integer(node)

    def _argument(self, node: tree.Expression) -> object:
        if isinstance(node, tree.ListOf):
            return self._each(self._argument, node.items)
        if isinstance(node, tree.Constant) and isinstance(node.value, bool | None):
            return node.value
        return self._evaluate(node)

    def _evaluate(self, node: tree.Expression) -> Value:
        match node:
            case tree.Constant(int() | float() as value) if not isinstance(value, bool):
                return self._apply(node, (), operations.binary, "+", value, 0)
            case tree.Name():
                return self._lookup(node)
            case tree.Unary("-", operand):
                return self._apply(node, (operand,), operations.negative, self._evaluate(operand))
            case tree.Unary(_, operand):
                return self._evaluate(operand)
            case tree.Binary():
                return self._binary(node)
            case tree.Attribute(value, "T"):
                return self._apply(node, (value,), operations.transpose, self._evaluate(value))
            case tree.Attribute(_, name):
                raise self._fail(node, f"arrays have no .{name} here", "the only attribute is .T")
            case tree.Subscript(value, indices):
                array = self.value(value)
                picks = self._each(self._index, indices)
                if array is None:
                    raise Unknown
                return self._apply(node, (value,), operations.subscript, array, picks)
            case tree.Call(function, library=library) if library in self.names:
                help = f"write {function}(…) with no prefix, and {library} among its arguments if it is meant"
                raise self._fail(node, f"{library} is both a value here and an array library", help)
            case tree.Call("dot" | "matmul", (left, right), ()):
                return self._binary(tree.Binary("@", left, right, offset=node.offset))
            case tree.Call("transpose", (value,), ()):
                return self._evaluate(tree.Attribute(value, "T", offset=node.offset))
            case tree.Call():
                return self._call(node)
        raise self._fail(node, "expected an array or a number here")

    def _combine(self, node: tree.Binary, left: Value, right: Value) -> Value:
        return self._apply(node, (node.left, node.right), operations.binary, node.operator, left, right)

    def _call(self, node: tree.Call) -> Value:
        function = FUNCTIONS.get(node.function)
        if function is None:
            known = _OTHER_SPELLINGS.get(node.function) or suggestion(node.function, FUNCTIONS, "the functions are")
            self._fail(node, f"there is no function {node.function}", known)
        nodes = [*node.arguments, *(value for _, value in node.keywords)]
        values = self._each(self._argument, nodes)
        if function is None:
            raise Unknown
        count = len(node.arguments)
        keywords = {key.name: value for (key, _), value in zip(node.keywords, values[count:], strict=True)}
        if len(keywords) < len(node.keywords):
            raise self._fail(node, f"{node.function} is given the same argument twice")
        signature = inspect.signature(function)
        try:
            bound = signature.bind(*values[:count], **keywords)
        except TypeError as error:
            usage = ", ".join(
                name if each.default is each.empty else f"{name}={each.default}"
                for name, each in signature.parameters.items()
            )
            raise self._fail(node, f"{node.function}: {error}", f"{node.function}({usage})") from None
        return self._apply(node, nodes, lambda: function(*bound.args, **bound.kwargs))

    def _apply(
        self,
        node: tree.Node,
        written: Sequence[tree.Node],
        operation: Callable[..., Value],
        *arguments: object,
    ) -> Value:
        self._count()
        try:
            value = operation(*arguments)
        except Misuse as misuse:
            labels = [_label(each) for each in written]
            help = misuse.help and misuse.help.format(*labels).replace(".T.T", "")
            raise self._fail(node, misuse.message.format(*labels), help) from None
        if max(operations.shape_of(value), default=0) > MAX_LENGTH:
            raise self._fail(node, f"this has a dimension of more than {MAX_LENGTH:,}")
        # An operation may be a call under a view or two, all of them new.
        call = value
        while isinstance(call, Call) and not call.site and call.kernel != "operand":
            call.site, call.turn = node.offset + 1, self._turn
            self._made.append(call)
            if call.kernel != "reshape":
                break
            call = call.arguments[0]
        return value


def _label(node: tree.Node, depth: int = 3) -> str:
    """A short spelling of the node, for messages."""
    match node:
        case tree.Name(name):
            return name
        case tree.Constant(value):
            return repr(value)
        case _ if not depth:
            return "…"
        case tree.Attribute(value, name):
            return f"{_label(value, depth - 1)}.{name}"
        case tree.Unary(symbol, operand):
            return symbol + _label(operand, depth - 1)
        case tree.Binary(symbol, left, right):
            return f"({_label(left, depth - 1)} {symbol} {_label(right, depth - 1)})"
        case tree.Subscript(value, _):
            return f"{_label(value, depth - 1)}[…]"
        case tree.Call(function, arguments):
            return f"{function}({', '.join(_label(argument, depth - 1) for argument in arguments)})"
    return "…"
