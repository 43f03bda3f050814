"""Users' text, made harmless for each place that shows it, and figures as text."""

import re
from functools import lru_cache

# An underscore inside a word means nothing to Markdown. `$`, `@`, `#` and `://` mean something to GitHub.
_MARKDOWN_SIGNS = re.compile(
    r"[\\`*\[\]<>|&~$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\S+:)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )"
)
_CODE_SPAN = re.compile(r"(?<!\S)(`[^`]+`)(?!`)")
# The exception of the last traceback, with the first line of its text.
_RAISED = re.compile(r"(?s:.*)\nTraceback \(most recent call last\):\n(?: .*\n)*((?:\w+\.)*(\w+):?\s*.*)")
_LONGEST_GIST = 300


def printable(text: str) -> str:
    """With nothing left in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else "\ufffd" for char in text)


@lru_cache(maxsize=4096)
def markdown_text(text: str) -> str:
    """On one line, so that it stays in its table cell or list item."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(" ".join(text.split())))


def markdown_paragraph(text: str) -> str:
    """It keeps its code spans, inside which nothing is markup. They would not be safe in a table."""
    parts = _CODE_SPAN.split(printable(" ".join(text.split())))
    return "".join(part if index % 2 else _MARKDOWN_SIGNS.sub(r"\\\g<0>", part) for index, part in enumerate(parts))


def figure_text(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


def gist(message: str) -> str:
    """On one line: how the message starts, and the exception that ends its traceback."""
    line, is_crash, _ = message.strip().partition("\n")[0].partition("; its last output was:")
    if not is_crash and (raised := _RAISED.match(message)):
        exception, name = " ".join(raised[1].split()), raised[2]
        line = line.removesuffix(name) + exception if line.endswith(name) else f"{line}: {exception}"
    return line if len(line) <= _LONGEST_GIST else f"{line[:_LONGEST_GIST]}…"


def markdown_code(text: str) -> str:
    """A block whose fence is longer than any in the text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{printable(text.expandtabs(4)).strip(chr(10))}\n{fence}"
