"""Users' text, made harmless for each place that shows it."""

import re
from functools import lru_cache

# An underscore inside a word means nothing to Markdown. `$`, `@`, `#` and `://` mean something to GitHub.
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|&~$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )")


def printable(text: str) -> str:
    """With nothing left in it that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else "\ufffd" for char in text)


@lru_cache(maxsize=4096)
def markdown_text(text: str) -> str:
    """On one line, so that it stays in its table cell or list item."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(" ".join(text.split())))


def markdown_code(text: str) -> str:
    """A block whose fence is longer than any in the text."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{printable(text.expandtabs(4)).strip(chr(10))}\n{fence}"
