"""Runs a program's statements and loops over symbolic values, and collects its faults. Each checker builds on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, ClassVar, Generic, TypeVar

from specc.schema import Fault, Text

from . import tree

Value = TypeVar("Value")
# Python takes these for letters.
_SIGNS_IN_NAMES = {"ᵀ": "write the transpose as A.T", "·": "write @ for a matrix product, and * for an elementwise one"}


class Unknown(Exception):
    """A value is missing because of a fault that is already reported."""


class TooLong(Exception):
    pass


def suggestion(word: str, known: Iterable[str], otherwise: str) -> str:
    names = sorted(known)
    near = [name for name in names if name.lower() == word.lower()] or get_close_matches(word, names, n=1)
    return f"did you mean {near[0]}?" if near else f"{otherwise}: {', '.join(names) or 'none'}"


class Walker(ABC, Generic[Value]):
    # Loops are unrolled, so this bounds their turns too.
    max_operations: ClassVar[int] = 200_000
    subject: ClassVar[str] = "formula"
    # What a name may be, for the message about one that is not.
    nameable: ClassVar[str]

    def __init__(self, text: Text, names: Mapping[str, Value | int | None]) -> None:
        """A name bound to None has a fault elsewhere, and using it is not another."""
        self.text = text
        self.names = dict(names)
        self.last: Value | int | None = None
        self._faults: dict[int, Fault] = {}
        self._turn = self._turns = self._operations = 0

    @property
    def faults(self) -> list[Fault]:
        return list(self._faults.values())

    def run(self, program: Sequence[tree.Statement]) -> None:
        try:
            self._block(program)
        except TooLong:
            message = f"with its loops unrolled, the {self.subject} has more than {self.max_operations:,} operations"
            self._faults[-1] = self.text.fault(0, message)

    def value(self, node: tree.Expression) -> Value | int | None:
        try:
            return self._evaluate(node)
        except Unknown:
            return None

    @abstractmethod
    def _evaluate(self, node: tree.Expression) -> Value | int:
        """Raises Unknown."""

    @abstractmethod
    def _combine(self, node: tree.Binary, left: Any, right: Any) -> Value | int:
        """One binary operator. Raises Unknown."""

    def _assign(self, statement: tree.Assign) -> None:
        self.last = self.value(statement.value)
        if len(statement.targets) > 1:
            self._fail(statement.targets[1], "a formula has one value, so it takes one name")
            self.last = None
        for target in statement.targets:
            self.names[target.name] = self.last

    def _fail(self, node: tree.Node, message: str, help: str | None = None) -> Unknown:
        # A fault inside a loop is reported for the first turn that has it.
        self._faults.setdefault(node.offset, self.text.fault(node.offset, message, help))
        return Unknown()

    def _count(self) -> None:
        self._operations += 1
        if self._operations > self.max_operations:
            raise TooLong

    def _block(self, statements: Sequence[tree.Statement]) -> None:
        for statement in statements:
            self._count()
            if isinstance(statement, tree.Loop):
                self._loop(statement)
            elif isinstance(statement, tree.Assign):
                self._assign(statement)
            else:
                self.last = self.value(statement)

    def _loop(self, loop: tree.Loop) -> None:
        turns: Iterable[int | None]
        try:
            bounds = self._each(self._integer, loop.bounds)
            if not 1 <= len(bounds) <= 3 or bounds[2:] == [0]:
                raise self._fail(loop, "range takes a stop, or a start, a stop and a step other than 0")
            turns = range(*bounds)
        except Unknown:
            turns = [None]
        outer = self._turn
        for turn in turns:
            self._turns += 1
            self._turn = self._turns
            self.names[loop.variable.name] = turn
            self._block(loop.body)
        self._turn = outer

    def _each(self, evaluate: Callable[[Any], Any], nodes: Iterable[Any]) -> list[Any]:
        """All of them are evaluated even after a fault, so that each reports its own."""
        values, failed = [], False
        for node in nodes:
            try:
                values.append(evaluate(node))
            except Unknown:
                failed = True
        if failed:
            raise Unknown
        return values

    def _integer(self, node: tree.Expression) -> int:
        value = self._evaluate(node)
        if not isinstance(value, int):
            help = "divide sizes with //" if isinstance(value, float) else None
            raise self._fail(node, "this must be a whole number, known from sizes and loop variables", help)
        return value

    def _lookup(self, node: tree.Name) -> Value | int:
        if node.name not in self.names:
            signs = (help for sign, help in _SIGNS_IN_NAMES.items() if sign in node.name)
            known = next(signs, None) or suggestion(node.name, self.names, "the names here are")
            raise self._fail(node, f"{node.name} is not {self.nameable}", known)
        if (bound := self.names[node.name]) is None:
            raise Unknown
        return bound

    def _binary(self, node: tree.Binary) -> Value | int:
        # A long sum or chain is a left-deep tree: walking its spine keeps the stack flat.
        spine = [node]
        while isinstance(spine[-1].left, tree.Binary):
            spine.append(spine[-1].left)
        left = self.value(spine[-1].left)
        for link in reversed(spine):
            right = self.value(link.right)
            try:
                if left is None or right is None:
                    raise Unknown
                left = self._combine(link, left, right)
            except Unknown:
                left = None
        if left is None:
            raise Unknown
        return left
