"""Runs a program over shapes instead of arrays: the result is the plan as written, or its faults."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from specc.schema import Fault, Text

from ..syntax import tree
from . import operations
from .operations import FUNCTIONS, Misuse, Value
from .plan import Call, schedule

# Loops are unrolled, so this bounds their turns too.
MAX_OPERATIONS = 200_000


class _Unknown(Exception):
    """A value is missing because of a fault that is already reported."""


class _TooLong(Exception):
    pass


def suggestion(word: str, known: Iterable[str], otherwise: str) -> str:
    names = sorted(known)
    near = [name for name in names if name.lower() == word.lower()] or get_close_matches(word, names, n=1)
    return f"did you mean {near[0]}?" if near else f"{otherwise}: {', '.join(names) or 'none'}"


class Checker:
    def __init__(self, text: Text, names: Mapping[str, Value | None]) -> None:
        """A name bound to None has a fault elsewhere, and using it is not another."""
        self.text = text
        self.names = dict(names)
        self.last: Value | None = None
        self._made: list[Call] = []
        self._faults: dict[int, Fault] = {}
        self._turn = self._turns = self._operations = 0

    @property
    def faults(self) -> list[Fault]:
        return list(self._faults.values())

    def calls(self, outputs: Iterable[Call]) -> tuple[Call, ...]:
        """Everything that the program computes, used or not, in the order it was written."""
        return schedule([*self._made, *outputs])

    def run(self, program: Sequence[tree.Statement]) -> None:
        try:
            self._block(program)
        except _TooLong:
            message = f"with its loops unrolled, the formula has more than {MAX_OPERATIONS:,} operations"
            self._faults[-1] = self.text.fault(0, message)

    def value(self, node: tree.Expression) -> Value | None:
        try:
            return self._numeric(node)
        except _Unknown:
            return None

    def _fail(self, node: tree.Node, message: str, help: str | None = None) -> _Unknown:
        # A fault inside a loop is reported for the first turn that has it.
        self._faults.setdefault(node.offset, self.text.fault(node.offset, message, help))
        return _Unknown()

    def _count(self) -> None:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            raise _TooLong

    def _block(self, statements: Sequence[tree.Statement]) -> None:
        for statement in statements:
            self._count()
            if isinstance(statement, tree.Loop):
                self._loop(statement)
            elif isinstance(statement, tree.Assign):
                self._assign(statement)
            else:
                self.last = self.value(statement)

    def _assign(self, statement: tree.Assign) -> None:
        value = self.value(statement.value)
        if len(statement.targets) > 1:
            self._fail(statement.targets[1], "a formula has one value, so it takes one name")
            value = None
        for target in statement.targets:
            self.names[target.name] = value
        if isinstance(value, Call) and value.name is None:
            value.name = statement.targets[0].name
        self.last = value

    def _loop(self, loop: tree.Loop) -> None:
        turns: Iterable[int | None]
        try:
            bounds = self._each(self._integer, loop.bounds)
            if not 1 <= len(bounds) <= 3 or bounds[2:] == [0]:
                raise self._fail(loop, "range takes a stop, or a start, a stop and a step other than 0")
            turns = range(*bounds)
        except _Unknown:
            turns = [None]
        outer = self._turn
        for turn in turns:
            self._turns += 1
            self._turn = self._turns
            self.names[loop.variable.name] = turn
            self._block(loop.body)
        self._turn = outer

    def _each(self, evaluate: Callable[[Any], Any], nodes: Iterable[tree.Node]) -> list[Any]:
        """All of them are evaluated even after a fault, so that each reports its own."""
        values, failed = [], False
        for node in nodes:
            try:
                values.append(evaluate(node))
            except _Unknown:
                failed = True
        if failed:
            raise _Unknown
        return values

    def _integer(self, node: tree.Expression) -> int:
        value = self._numeric(node)
        if not isinstance(value, int):
            help = "divide sizes with //" if isinstance(value, float) else None
            raise self._fail(node, "this must be a whole number, known from sizes and loop variables", help)
        return value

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
        return self._numeric(node)

    def _numeric(self, node: tree.Expression) -> Value:
        match node:
            case tree.Constant(int() | float() as value) if not isinstance(value, bool):
                return self._apply(node, (), operations.binary, "+", value, 0)
            case tree.Name(name):
                if name not in self.names:
                    known = suggestion(name, self.names, "the names here are")
                    raise self._fail(node, f"{name} is not an operand, a size or an earlier result", known)
                if (bound := self.names[name]) is None:
                    raise _Unknown
                return bound
            case tree.Unary("-", operand):
                return self._apply(node, (operand,), operations.negative, self._numeric(operand))
            case tree.Unary(_, operand):
                return self._numeric(operand)
            case tree.Binary():
                return self._binary(node)
            case tree.Attribute(value, "T"):
                return self._apply(node, (value,), operations.transpose, self._numeric(value))
            case tree.Attribute(_, name):
                raise self._fail(node, f"arrays have no .{name} here", "the only attribute is .T")
            case tree.Subscript(value, indices):
                array = self.value(value)
                picks = self._each(self._index, indices)
                if array is None:
                    raise _Unknown
                return self._apply(node, (value,), operations.subscript, array, picks)
            case tree.Call():
                return self._call(node)
        raise self._fail(node, "expected an array or a number here")

    def _binary(self, node: tree.Binary) -> Value:
        # A long sum or chain is a left-deep tree: walking its spine keeps the stack flat.
        spine = [node]
        while isinstance(spine[-1].left, tree.Binary):
            spine.append(spine[-1].left)
        left = self.value(spine[-1].left)
        for link in reversed(spine):
            right = self.value(link.right)
            try:
                if left is None or right is None:
                    raise _Unknown
                left = self._apply(link, (link.left, link.right), operations.binary, link.operator, left, right)
            except _Unknown:
                left = None
        if left is None:
            raise _Unknown
        return left

    def _call(self, node: tree.Call) -> Value:
        function = FUNCTIONS.get(node.function)
        if function is None:
            known = suggestion(node.function, FUNCTIONS, "the functions are")
            self._fail(node, f"there is no function {node.function}", known)
        nodes = [*node.arguments, *(value for _, value in node.keywords)]
        values = self._each(self._argument, nodes)
        if function is None:
            raise _Unknown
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
