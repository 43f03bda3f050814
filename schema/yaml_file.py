"""From a file to YAML's events, with PyYAML's errors put in the author's terms."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from yaml.reader import Reader, ReaderError

from .errors import Fault, Position, SpecError
from .limits import MAX_DEPTH, MAX_FILE_BYTES
from .source import Source
from .wording import QUOTING_HELP

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_ENCODING_HELP = "save the file as UTF-8"
_PASTE_DAMAGE = (
    (r"^`(?=``)", "a Markdown code fence is not YAML", "remove the ``` lines"),
    (r"^ *(\w+:)?\xa0", "YAML does not take a no-break space for a space", "type an ordinary space"),
)


class _Decoder(Reader):
    """PyYAML's decoding alone. Characters are checked afterwards, when a line can be shown."""

    def check_printable(self, data: str) -> None:
        return


def read_source(name: str) -> Source:
    """The text of a YAML file. Raises SpecError."""
    try:
        with Path(name).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SpecError([Fault(Position(name), f"cannot read the file: {error.strerror}")]) from None
    except ValueError:
        raise SpecError([Fault(Position(name), "this is not a valid file name")]) from None
    if len(content) > MAX_FILE_BYTES:
        message = f"the file is larger than {MAX_FILE_BYTES:,} bytes"
        raise SpecError([Fault(Position(name), message, "keep data in .npy files, as in {file: A.npy}")])
    try:
        source = Source(name, _Decoder(content).buffer[:-1].lstrip("\ufeff"))
    except ReaderError as error:
        readable = content[: error.position].decode(error.encoding).removeprefix("\ufeff")
        position = Source(name, readable).position(len(readable))
        message = f"the file is not valid {error.encoding.upper()} from here on"
        raise SpecError([Fault(position, message, _ENCODING_HELP)]) from None
    if match := Reader.NON_PRINTABLE.search(source.text):
        message = f"YAML does not allow the character U+{ord(match[0]):04X}"
        raise SpecError([Fault(source.position(match.start()), message, f"remove it, or {_ENCODING_HELP}")])
    return source


def spec_text(path: Path) -> str:
    """A spec as it was typed, to be kept with its results."""
    return read_source(str(path)).text


def events(source: Source) -> Iterator[yaml.Event]:
    """Raises SpecError where the text stops being YAML."""
    try:
        yield from yaml.parse(source.text, Loader=_LOADER)
    except yaml.MarkedYAMLError as error:
        raise SpecError([_paste_damage(source) or _explain(source, error)]) from None
    except UnicodeDecodeError:
        raise SpecError([Fault(Position(source.name), "not valid YAML: a tag has a broken % escape")]) from None


def _paste_damage(source: Source) -> Fault | None:
    """What copying from a web page leaves behind. YAML stumbles over it only lines later."""
    for pattern, message, help in _PASTE_DAMAGE:
        if match := re.search(pattern, source.text, re.MULTILINE):
            return Fault(source.position(match.end() - 1), message, help)
    return None


def _explain(source: Source, error: yaml.MarkedYAMLError) -> Fault:
    problem, context = error.problem or "", error.context or ""
    here, opening = (
        source.position(source.index(mark.line, mark.column) if mark else 0)
        for mark in (error.problem_mark, error.context_mark)
    )
    if here.source_line[here.column - 1 : here.column] == "\t":
        return Fault(here, "YAML does not allow a tab here", "indent with spaces")
    if "nesting depth" in problem:
        return Fault(here, f"the spec is nested more than {MAX_DEPTH} deep")
    if "quoted scalar" in context and "escape" not in problem and "hex" not in problem:
        return Fault(opening, "this quote is never closed")
    if "escape" in problem or "hex" in problem:
        return Fault(here, "a backslash starts an escape inside double quotes", "use single quotes")
    if "simple key" in context:
        help = "write `key: value` with a space after the colon, or indent the line if it continues a value"
        return Fault(opening, "this line is not a `key: value` pair", help)
    if "flow" in context and (closer := re.search(r"',' or '(.)'", problem)):
        message = f"expected ',' or '{closer[1]}' for the bracket at {opening.line}:{opening.column}"
        return Fault(here, message, "close the bracket, and put quotes around text that holds , : [ ] { or }")
    if "mapping values" in problem:
        return Fault(here, "YAML takes this ': ' for the end of a key", f"check the indentation, or {QUOTING_HELP}")
    starts_line = not here.source_line[: here.column - 1].strip()
    help = "check the indentation of this line and the one above" if starts_line else QUOTING_HELP
    return Fault(here, f"not valid YAML: {problem}", help)
