"""A formula's syntax tree as MathML, which browsers typeset with no script."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html import escape

from markupsafe import Markup

from specc.compiler.syntax.tree import (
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

from .stored_spec import statements_of

_SUM, _PRODUCT, _SIGN, _SCRIPT, _ATOM = range(5)
# `*` keeps a sign of its own: it is elementwise, and `@` is not.
_OPERATORS = {"+": ("+", _SUM), "-": ("−", _SUM), "*": ("∗", _PRODUCT), "%": ("mod", _PRODUCT)}
_GAP = '<mspace width="0.17em"></mspace>'
_GREEK = dict(
    zip(
        ("alpha", "beta", "gamma", "delta", "epsilon", "theta", "lambda", "mu", "rho", "sigma", "tau", "omega"),
        "αβγδεθλμρστω",
        strict=True,
    )
)


@lru_cache(maxsize=256)
def typeset(source: str) -> tuple[tuple[int, Markup], ...]:
    """Each line with its depth of indentation. Empty if the source does not parse."""
    try:
        lines = list(_lines(statements_of(source), 0))
    except RecursionError:
        return ()
    return tuple((depth, Markup(f'<math displaystyle="true">{line}</math>')) for depth, line in lines)


def _lines(statements: Sequence[Statement], depth: int) -> Iterator[tuple[int, str]]:
    for statement in statements:
        match statement:
            case Assign(targets, value):
                yield depth, f"{_listed(map(_math, targets))}<mo>←</mo>{_math(value)}"
            case Loop(variable, bounds, body):
                span = _function("range", map(_math, bounds))
                yield depth, f"<mtext>for&nbsp;</mtext>{_math(variable)}<mtext>&nbsp;in&nbsp;</mtext>{span}"
                yield from _lines(body, depth + 1)
            case _:
                yield depth, _math(statement)


def _math(node: Expression | Slice | None, weakest: int = _SUM) -> str:
    """In parentheses if it binds more weakly than its place allows."""
    if node is None:
        return ""
    text, strength = _element(node)
    return f"<mrow>{text}</mrow>" if strength >= weakest else _fenced(text)


def _element(node: Expression | Slice) -> tuple[str, int]:
    match node:
        case Constant(value):
            return f"<mn>{escape(repr(value))}</mn>", _ATOM
        case Name(name):
            return _name(name), _ATOM
        case Unary(operator, operand):
            return f"<mo>{_OPERATORS[operator][0]}</mo>{_math(operand, _SCRIPT)}", _SIGN
        case Binary("**", base, exponent):
            # The ring marks a power of each element, as against a power of the matrix.
            return f"<msup>{_math(base, _ATOM)}<mrow><mo>∘</mo>{_math(exponent, _SIGN)}</mrow></msup>", _SCRIPT
        case Binary("/", left, right):
            return f"<mfrac>{_math(left)}{_math(right)}</mfrac>", _SCRIPT
        case Binary(operator, left, right):
            return _infix(operator, left, right)
        case Attribute(value, "T"):
            return f'<msup>{_math(value, _ATOM)}<mi mathvariant="normal">T</mi></msup>', _SCRIPT
        case Attribute(value, name):
            return f"{_math(value, _ATOM)}<mtext>.{escape(name)}</mtext>", _SCRIPT
        case Subscript(value, indices):
            return f"<msub>{_math(value, _ATOM)}<mrow>{_listed(map(_math, indices))}</mrow></msub>", _SCRIPT
        case Slice(start, stop, step):
            return "<mo>:</mo>".join(map(_math, (start, stop, step) if step else (start, stop))), _ATOM
        case ListOf(items):
            return _fenced(_listed(map(_math, items)), "[]"), _ATOM
        case Call():
            return _call(node)


def _infix(operator: str, left: Expression, right: Expression) -> tuple[str, int]:
    """The author's parentheses on the right are kept: the order of a product is what a spec tests."""
    sign, strength = _OPERATORS.get(operator, (operator, _PRODUCT))
    joint = _GAP if operator == "@" else f"<mo>{sign}</mo>"
    # Side by side, a product would seem to bind tighter than the `*` before it.
    is_mixed = operator == "@" and isinstance(left, Binary) and left.operator != "@"
    before = _math(left, _SIGN if is_mixed else strength)
    return before + joint + _math(right, _SCRIPT if isinstance(right, Unary) else strength + 1), strength


def _call(call: Call) -> tuple[str, int]:
    match call.function.rpartition(".")[2], call.arguments, call.keywords:
        case "inv", [matrix], []:
            return f"<msup>{_math(matrix, _ATOM)}<mrow><mo>−</mo><mn>1</mn></mrow></msup>", _SCRIPT
        case "sqrt", [value], []:
            return f"<msqrt>{_math(value)}</msqrt>", _SCRIPT
        case "norm", [value], []:
            return _fenced(_math(value), "‖‖"), _ATOM
        case "eye", [size], []:
            return f"<msub><mi>I</mi>{_math(size)}</msub>", _SCRIPT
        case "block", [ListOf(rows)], [] if all(isinstance(row, ListOf) for row in rows):
            cells = (map(_math, row.items) for row in rows if isinstance(row, ListOf))
            table = "".join(f"<mtr><mtd>{'</mtd><mtd>'.join(row)}</mtd></mtr>" for row in cells)
            return f'<mtable class="blocks">{table}</mtable>', _ATOM
    keywords = (f"<mtext>{escape(name.name)}</mtext><mo>=</mo>{_math(value)}" for name, value in call.keywords)
    return _function(call.function, [*map(_math, call.arguments), *keywords]), _ATOM


def _function(name: str, arguments: Iterable[str]) -> str:
    return f"<mtext>{escape(name)}</mtext>{_fenced(_listed(arguments))}"


def _name(name: str) -> str:
    return f"<mi>{escape(_GREEK.get(name, name))}</mi>"


def _listed(items: Iterable[str]) -> str:
    return "<mo>,</mo>".join(items)


def _fenced(text: str, fences: str = "()") -> str:
    opening, closing = (f'<mo stretchy="false" lspace="0" rspace="0">{fence}</mo>' for fence in fences)
    return f"<mrow>{opening}{text}{closing}</mrow>"
