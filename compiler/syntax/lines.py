"""Tokens, grouped into logical lines as Python groups them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lark import Token

from specc.schema.errors import Fault
from specc.schema.text import Text

from .diagnosis import LITERAL_BLOCK_HELP, are_on_different_lines, start, stray_character
from .limits import MAX_NESTING

CLOSERS = {"(": ")", "[": "]"}


@dataclass
class Line:
    tokens: list[Token] = field(default_factory=list)
    # The first fault among its characters and brackets. A line that has one is not parsed.
    fault: Fault | None = None


def logical_lines(text: Text, tokens: Iterable[Token]) -> Iterator[Line]:
    """The lines that hold code or a fault. A line goes on for as long as a bracket is open."""
    line = Line()
    open_brackets: list[Token] = []
    for token in tokens:
        if token.type == "COMMENT":
            if fault := _code_inside_comment(text, token):
                line.tokens.append(token)
                line.fault = line.fault or fault
        elif token.type != "NEWLINE":
            line.tokens.append(token)
            fault = _track_brackets(text, token, open_brackets) or _check_characters(text, token)
            line.fault = line.fault or fault
        elif line.tokens and not open_brackets:
            yield line
            line = Line()
    if open_brackets and not line.fault:
        bracket = open_brackets[-1]
        line.fault = text.fault(start(bracket), f"'{bracket}' is never closed", f"add '{CLOSERS[bracket]}'")
    if line.tokens:
        yield line


def _track_brackets(text: Text, token: Token, open_brackets: list[Token]) -> Fault | None:
    if token in CLOSERS:
        open_brackets.append(token)
        if len(open_brackets) == MAX_NESTING + 1:
            return text.fault(start(token), f"brackets are nested more than {MAX_NESTING} deep")
    elif token in CLOSERS.values():
        if not open_brackets:
            return text.fault(start(token), f"'{token}' has no opening bracket")
        opener = open_brackets.pop()
        if CLOSERS[opener] != token:
            return text.fault(start(token), f"'{token}' does not match '{opener}'", f"use '{CLOSERS[opener]}'")
    return None


def _check_characters(text: Text, token: Token) -> Fault | None:
    if token.type == "STRAY" or (token.type == "NAME" and not token[0].isidentifier()):
        return stray_character(text, start(token))
    if token.type == "NAME" and not token.isidentifier():
        index = next(index for index, character in enumerate(token) if not f"_{character}".isidentifier())
        return stray_character(text, start(token) + index)
    return None


def _code_inside_comment(text: Text, comment: Token) -> Fault | None:
    """YAML folds lines into one, and a comment would then swallow the code after it."""
    if are_on_different_lines(text, start(comment), start(comment) + len(comment.rstrip()) - 1):
        return text.fault(start(comment), "YAML joins the next line to this comment", LITERAL_BLOCK_HELP)
    return None
