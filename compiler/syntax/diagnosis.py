"""Syntax errors in the author's terms."""

import re
import unicodedata
from collections.abc import Sequence

from lark import Token

from specc.schema.errors import Fault
from specc.schema.text import Text

LITERAL_BLOCK_HELP = "write the formula under `|`, which keeps its line breaks"
CONTINUATION_HELP = "to continue a formula on the next line, put it in parentheses"
LOOP_HELP = "a loop is written `for i in range(k):`"

_TRANSPOSE_HELP = "write the transpose as A.T"
_INVERSE_HELP = "write the inverse as inv(A)"
# Habits from MATLAB, LaTeX and typeset text; the first pattern that matches gives the help.
_HABITS = (
    (r"(?<=[\w)\].])['’′]|\^[({]?(T\b|\\top)|[⊤†]", _TRANSPOSE_HELP),
    (r"\^[({]? *- *1\b|⁻¹", _INVERSE_HELP),
    (r"[\^²³]", "write an elementwise power as A ** 2, and a matrix power as A @ A"),
    (r"\\", "write A \\ b as solve(A, b)"),
    (r"[×·⋅∗]", "write @ for a matrix product, and * for an elementwise one"),
    (r"[−–—]", "type an ASCII minus sign, -"),
    (r"[“”‘’]", 'type straight quotes, "'),
    (r"\s", "type an ordinary space"),
    (r"[{}]", "group with ( and )"),
    (r"[<>!&|~]", "a formula has no comparisons or logical operators"),
)
_VALUES = {"NAME", "NUMBER", "STRING", "NONE", "TRUE", "FALSE"}
_OPERATORS = {"PLUS", "MINUS", "MULTIPLY", "POWER", "AUGMENT", "EQUAL"}
_PYTHON_STATEMENTS = {
    "class",
    "def",
    "del",
    "elif",
    "else",
    "from",
    "if",
    "import",
    "return",
    "while",
    "with",
}


def start(token: Token) -> int:
    return token.start_pos or 0


def are_on_different_lines(text: Text, first: int, second: int) -> bool:
    """Whether the file has a line break between two offsets that the string itself lacks."""
    between = text.value[first:second]
    return "\n" not in between and "\r" not in between and text.locate(first).line != text.locate(second).line


def stray_character(text: Text, offset: int) -> Fault:
    character = text.value[offset]
    help = next((help for habit, help in _HABITS if re.compile(habit).match(text.value, offset)), None)
    if character in "'\"" and help is None:
        return text.fault(offset, "this string is never closed", f"add the closing {character}")
    shown = repr(character)
    if not character.isascii() and (name := unicodedata.name(character, "")):
        shown += f" ({name.lower()})"
    return text.fault(offset, f"{shown} has no meaning in a formula", help)


def unexpected_token(text: Text, tokens: Sequence[Token], index: int) -> Fault:
    """Why a line cannot go on with `tokens[index]`, or cannot end where `index` is past its last token."""
    first = tokens[0]
    help: str | None
    if first in _PYTHON_STATEMENTS and index == 1:
        help = "a formula holds assignments and `for` loops, and its last line is the result"
        return text.fault(start(first), f"'{first}' is not part of the formula language", help)
    if index == len(tokens):
        return _unexpected_end(text, tokens)
    token = tokens[index]
    if index == 0:
        help = CONTINUATION_HELP if token.type in _OPERATORS else None
        return text.fault(start(token), f"expected a value before '{token}'", help)
    message, help = _explain_pair(tokens[index - 1], token)
    if token.type in {*_VALUES, "FOR"} and are_on_different_lines(text, start(tokens[index - 1]), start(token)):
        message, help = "YAML joins this line to the one before", LITERAL_BLOCK_HELP
    elif first == "for" and ":" not in tokens[:index]:
        message, help = f"unexpected '{token}' in the head of a loop", LOOP_HELP
    return text.fault(start(token), message, help)


def _unexpected_end(text: Text, tokens: Sequence[Token]) -> Fault:
    last = tokens[-1]
    if last.type in _OPERATORS:
        return text.fault(start(last), f"expected a value after '{last}'", CONTINUATION_HELP)
    if last == ".":
        return text.fault(start(last), "expected a name after '.'", _TRANSPOSE_HELP)
    if tokens[0] == "for":
        return text.fault(start(last) + len(last), "the head of this loop is not finished", LOOP_HELP)
    comma = next((token for token in reversed(tokens) if token == ","), last)
    return text.fault(start(comma), *_explain_pair(last, comma))


def _explain_pair(previous: Token, token: Token) -> tuple[str, str | None]:
    help: str | None
    follows_value = previous.type in _VALUES or previous in (")", "]")
    if token.type in ("FOR", "IN"):
        return f"'{token}' can only stand in the head of a loop, on a line of its own", LOOP_HELP
    if previous.type == "NUMBER" and token in ("j", "J"):
        return "complex numbers are not supported", None
    if follows_value and token.type in _VALUES:
        help = "write @ for a matrix product, * for an elementwise one, or a comma between items"
        return f"missing operator between '{previous}' and '{token}'", help
    if previous == ".":
        help = "* / and ** are elementwise already: leave out the dot" if token.type in _OPERATORS else None
        return "expected a name after '.'", help
    if token == "," and previous.type not in _OPERATORS:
        return "unexpected ','", "write a list as [a, b], and name several results in `outputs: [a, b]`"
    if token == "=":
        return "unexpected '='", "a statement assigns once, as in x = A @ b; there are no comparisons"
    if previous.type in _OPERATORS:
        return f"expected a value after '{previous}', found '{token}'", None
    return f"unexpected '{token}'", None
