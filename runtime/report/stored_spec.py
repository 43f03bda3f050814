"""Reading the copy of a spec that a result keeps. Its data files may be gone, so it is not checked again."""

from collections.abc import Mapping
from functools import cache, lru_cache

import yaml

from specc.compiler.syntax import parse_program
from specc.compiler.syntax.tree import Statement
from specc.schema import SpecError
from specc.schema.errors import Position
from specc.schema.text import Text

# Every scalar stays the text that was typed, so that an operand called `on` keeps its name.
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


@lru_cache(maxsize=256)
def spec_fields(text: str) -> Mapping[str, object]:
    """Empty for a text that cannot be read, and for an imported result, which has none."""
    try:
        document = yaml.load(text, _LOADER)
    except (yaml.YAMLError, UnicodeError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


@cache
def source_of(text: str, key: str) -> str:
    """A report asks this of every spec, so it takes YAML's nodes and builds no values of them."""
    try:
        document = yaml.compose(text, _LOADER)
    except (yaml.YAMLError, UnicodeError, RecursionError):
        return ""
    pairs = document.value if isinstance(document, yaml.MappingNode) else []
    found = (value.value for name, value in pairs if name.value == key and isinstance(value, yaml.ScalarNode))
    return next(found, "").strip("\n")


def statements_of(source: str) -> tuple[Statement, ...]:
    try:
        return parse_program(Text(source, lambda _: Position("<stored spec>"))) if source else ()
    except SpecError:
        return ()


def names_in(value: object) -> list[str]:
    """Of a key that takes a name, a list of names, or a mapping from them."""
    return [each for each in (value if isinstance(value, list | dict) else [value]) if isinstance(each, str)]
