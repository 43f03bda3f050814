"""Builds the syntax tree: one method for each rule of the grammar."""

import ast
import sys

from lark import Token, Transformer, v_args

from .diagnosis import LOOP_HELP, start
from .tree import (
    Assign,
    Attribute,
    Binary,
    Call,
    Constant,
    Expression,
    ListOf,
    Loop,
    Name,
    Slice,
    Statement,
    Subscript,
    Unary,
)

_LIBRARIES = ("np", "numpy", "jnp", "jax.numpy", "cp", "cupy", "torch", "scipy")
_MODULES = frozenset(_LIBRARIES) | {f"{library}.linalg" for library in _LIBRARIES}

Keyword = tuple[Name, Expression]


class Refusal(Exception):
    """What fits the grammar but not the language."""

    def __init__(self, offset: int, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.offset, self.message, self.help = offset, message, help


@v_args(inline=True)
class TreeBuilder(Transformer[Token, tuple[Statement, ...]]):
    def line(self, statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
        return statements

    def statements(self, *statements: Statement) -> tuple[Statement, ...]:
        return statements

    def formula(self, expression: Expression) -> tuple[Statement, ...]:
        return (expression,)

    def loop(
        self, keyword: Token, variable: Name, turns: Expression, body: tuple[Statement, ...] | None
    ) -> tuple[Statement, ...]:
        if not isinstance(turns, Call) or turns.function != "range":
            raise Refusal(turns.offset, "a loop can only run over range(...)", LOOP_HELP)
        if turns.keywords or not 1 <= len(turns.arguments) <= 3:
            raise Refusal(turns.offset, "range takes (stop), (start, stop) or (start, stop, step)")
        return (Loop(variable, turns.arguments, body or (), offset=start(keyword)),)

    def targets(self, *targets: Expression) -> tuple[Name, ...]:
        return tuple(map(_assignable, targets))

    def assign(self, targets: tuple[Name, ...], value: Expression) -> Assign:
        return Assign(targets, value, offset=targets[0].offset)

    def augment(self, target: Expression, operator: Token, value: Expression) -> Assign:
        return self.assign(self.targets(target), Binary(operator[:-1], target, value, offset=start(operator)))

    def binary(self, left: Expression, operator: Token, right: Expression) -> Binary:
        return Binary(str(operator), left, right, offset=start(operator))

    def unary(self, operator: Token, operand: Expression) -> Unary:
        return Unary(str(operator), operand, offset=start(operator))

    def attribute(self, value: Expression, name: Name) -> Expression:
        if name.name == "newaxis" and _module(value):
            return Constant(None, offset=name.offset)
        return Attribute(value, name.name, offset=name.offset)

    def call(self, callee: Expression, bracket: Token, *items: Expression | Keyword) -> Call:
        arguments, keywords = _split_arguments(items)
        if isinstance(callee, Name):
            return Call(callee.name, arguments, keywords, offset=callee.offset)
        if not isinstance(callee, Attribute):
            help = "write @ for a matrix product, or * for an elementwise one"
            raise Refusal(start(bracket), "missing operator before '('", help)
        module = _module(callee.value)
        if (module, callee.name) == ("scipy.linalg", "cholesky"):
            message = "SciPy's cholesky gives the upper factor by default, and NumPy's the lower"
            raise Refusal(callee.offset, message, "write cholesky(A) for the lower, cholesky(A).T for the upper")
        # With no argument to work on, `np.sum()` is a method of an operand called np.
        if not (module and arguments):
            return Call(callee.name, (callee.value, *arguments), keywords, offset=callee.offset)
        return Call(callee.name, arguments, keywords, module, offset=callee.offset)

    def keyword(self, name: Name, value: Expression) -> Keyword:
        return name, value

    def subscript(self, value: Expression, bracket: Token, *indices: Expression | Slice) -> Subscript:
        return Subscript(value, indices, offset=start(bracket))

    def slice(self, first: Expression | None, colon: Token, stop: Expression | None, step: Expression | None) -> Slice:
        return Slice(first, stop, step, offset=start(colon))

    def list_of(self, bracket: Token, *items: Expression) -> ListOf:
        return ListOf(items, offset=start(bracket))

    def name(self, token: Token) -> Name:
        return Name(str(token), offset=start(token))

    def number(self, token: Token) -> Constant:
        try:
            value = ast.literal_eval(str(token))
        except SyntaxError:
            help = "leave out the leading zeros" if token.isdigit() and token[0] == "0" else None
            raise Refusal(start(token), f"'{token}' is not a valid number", help) from None
        if value > sys.float_info.max:
            raise Refusal(start(token), "this number is too large for float64")
        return Constant(value, offset=start(token))

    def string(self, token: Token) -> Constant:
        if "\\" in token:
            raise Refusal(start(token) + token.index("\\"), "a string cannot hold a backslash")
        return Constant(token[1:-1], offset=start(token))

    def singleton(self, token: Token) -> Constant:
        return Constant(ast.literal_eval(str(token)), offset=start(token))


def _assignable(target: Expression) -> Name:
    if isinstance(target, Name):
        return target
    if isinstance(target, Subscript):
        help = "build the result with block(...), or give it a name of its own"
        raise Refusal(target.offset, "cannot assign to part of an array: arrays never change", help)
    raise Refusal(target.offset, "only a name can be assigned to", "write it as x = A @ b")


def _module(node: Expression) -> str | None:
    """The array library, such as `np.linalg`, that the node spells."""
    parts = []
    while isinstance(node, Attribute):
        parts.append(node.name)
        node = node.value
    if isinstance(node, Name) and (path := ".".join([node.name, *reversed(parts)])) in _MODULES:
        return path
    return None


def _split_arguments(
    items: tuple[Expression | Keyword, ...],
) -> tuple[tuple[Expression, ...], tuple[Keyword, ...]]:
    arguments: list[Expression] = []
    keywords: dict[str, Keyword] = {}
    for item in items:
        if isinstance(item, tuple):
            name = item[0]
            if name.name in keywords:
                raise Refusal(name.offset, f"the argument '{name.name}' is given twice")
            keywords[name.name] = item
        elif keywords:
            raise Refusal(item.offset, "a positional argument follows a keyword argument", "put it first")
        else:
            arguments.append(item)
    return tuple(arguments), tuple(keywords.values())
