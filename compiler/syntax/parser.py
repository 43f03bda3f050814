"""From the text of a formula or graph to its statements."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import cast

from lark import Lark, Token, UnexpectedToken

from specc.schema.errors import Fault, SpecError
from specc.schema.text import Text

from .builder import Refusal, TreeBuilder
from .diagnosis import CONTINUATION_HELP, start, unexpected_token
from .limits import MAX_LOOP_NESTING, MAX_NESTING, too_deeply_nested
from .lines import Line, logical_lines
from .tree import Expression, Loop, Statement


def parse_program(text: Text) -> tuple[Statement, ...]:
    """The statements of a program. Raises SpecError, with a fault for each faulty line."""
    return _parse_program(text, text.locate)


# A spec is checked at each of its sizes. Its place is in the key, as YAML's folding can make a fault of a comment.
@lru_cache(maxsize=256)
def _parse_program(text: Text, _place: Hashable) -> tuple[Statement, ...]:
    blocks = _Blocks(text)
    faults: list[Fault] = []
    for line in _lines(text):
        try:
            statements = _parse_line(text, line, "line")
        except SpecError as error:
            faults += error.faults
            statements = ()
        blocks.add(line, statements)
    program = blocks.finish()
    if faults or blocks.faults:
        raise SpecError(faults + blocks.faults)
    return program


def parse_expression(text: Text) -> Expression:
    """A single expression, such as the dimension `n - 1`. Raises SpecError."""
    first, *others = _lines(text)
    (expression,) = _parse_line(text, first, "formula")
    if others:
        raise SpecError([text.fault(start(others[0].tokens[0]), "expected one line", CONTINUATION_HELP)])
    return cast(Expression, expression)


@cache
def _lark() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    starts = ["line", "formula", "layout"]
    return Lark(grammar, parser="lalr", lexer="basic", start=starts, transformer=TreeBuilder())


def _lines(text: Text) -> list[Line]:
    # Lark.lex would build a new lexer on each call.
    reader = _lark().parse_interactive(text.value, start="layout")
    tokens = reader.lexer_thread.lex(reader.parser_state)  # type: ignore[no-untyped-call]
    lines = list(logical_lines(text, tokens))
    if not lines:
        raise SpecError([text.fault(0, "the formula is empty")])
    return lines


def _parse_line(text: Text, line: Line, rule: str) -> tuple[Statement, ...]:
    if line.fault:
        raise SpecError([line.fault])
    parser = _lark().parse_interactive(start=rule)
    accepted = 0
    try:
        for token in line.tokens:
            parser.feed_token(token)
            accepted += 1
        statements: tuple[Statement, ...] = parser.feed_token(Token("$END", ""))
    except UnexpectedToken:
        raise SpecError([unexpected_token(text, line.tokens, accepted)]) from None
    except Refusal as refusal:
        raise SpecError([text.fault(refusal.offset, refusal.message, refusal.help)]) from None
    for statement in statements:
        if node := too_deeply_nested(statement):
            message = f"the formula is nested more than {MAX_NESTING} deep"
            raise SpecError([text.fault(node.offset, message, "assign a part of it to a name")])
    return statements


@dataclass
class _Block:
    indent: str
    loop: Loop | None
    statements: list[Statement] = field(default_factory=list)


class _Blocks:
    """Nests lines by their indentation. A faulty line comes with no statements, and may head a block."""

    def __init__(self, text: Text) -> None:
        self.faults: list[Fault] = []
        self._text = text
        self._open: list[_Block] = []
        self._awaiting_body: Loop | None = None
        self._may_indent = True

    def add(self, line: Line, statements: tuple[Statement, ...]) -> None:
        offset = start(line.tokens[0])
        self._enter(self._indent_before(offset), offset)
        match statements:
            case (Loop() as loop,):
                if len(self._open) == MAX_LOOP_NESTING + 1:
                    self._fault(offset, f"loops are nested more than {MAX_LOOP_NESTING} deep")
                if not loop.body:
                    self._awaiting_body, self._may_indent = loop, True
                    return
        self._open[-1].statements += statements
        self._may_indent = not statements

    def finish(self) -> tuple[Statement, ...]:
        self._miss_body()
        while len(self._open) > 1:
            self._close()
        return tuple(self._open[0].statements)

    def _indent_before(self, offset: int) -> str:
        first = offset
        while first and self._text.value[first - 1] in " \t":
            first -= 1
        return self._text.value[first:offset]

    def _enter(self, indent: str, offset: int) -> None:
        if not self._open or (indent != self._open[-1].indent and indent.startswith(self._open[-1].indent)):
            if not self._may_indent:
                self._fault(offset, "this line is indented, but is in no new loop", CONTINUATION_HELP)
            self._open.append(_Block(indent, self._awaiting_body))
            self._awaiting_body = None
            return
        self._miss_body()
        while len(self._open) > 1 and not indent.startswith(self._open[-1].indent):
            self._close()
        if indent != self._open[-1].indent:
            help = "indent the lines of a block alike, and do not mix tabs with spaces"
            self._fault(offset, "this line's indentation matches no line above it", help)
            self._open.append(_Block(indent, None))

    def _close(self) -> None:
        block = self._open.pop()
        if block.loop:
            self._open[-1].statements.append(replace(block.loop, body=tuple(block.statements)))

    def _miss_body(self) -> None:
        if self._awaiting_body:
            self._fault(self._awaiting_body.offset, "this loop has no body", "indent the lines that it repeats")
            self._awaiting_body = None

    def _fault(self, offset: int, message: str, help: str | None = None) -> None:
        self.faults.append(self._text.fault(offset, message, help))
