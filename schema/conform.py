"""Gives each scalar the type that its schema asks for.

So `1e3` is a number and `010` is ten where a number is wanted, while `on`, `no` and `1.10` stay text where
text is. What does not fit is left as it is, for validation to report.
"""

import math
import re
from dataclasses import replace
from typing import Any

from .node import Node

Schema = dict[str, Any]

_DIGITS = "[0-9]+(?:_[0-9]+)*"
_NUMBER = re.compile(rf"[-+]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?")
# 1.000 is one to some authors and a thousand to others.
_GROUPED_OR_DECIMAL = re.compile(r"[0-9]{1,3}\.000")


def conform(node: Node, schema: Schema) -> Node:
    """A copy of the node in standard form. It is faulty if any part of it is."""
    match node.value:
        case dict(entries):
            conformed = {key: conform(value, _entry_schema(schema, key)) for key, value in entries.items()}
            return node.holding(conformed, any(child.faulty for child in conformed.values()))
        case list(items):
            children = [conform(item, schema.get("items", {})) for item in items]
            return node.holding(children, any(child.faulty for child in children))
        case str() if _types(schema) == ["array"]:
            return conform(replace(node, value=[node], spelling=None), schema)
        case str(text):
            return node.holding(_scalar(text, schema))
    return node.holding(node.value)


def _types(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def _entry_schema(schema: Schema, key: str) -> Schema:
    return schema.get("properties", {}).get(key) or schema.get("additionalProperties") or {}


def _scalar(text: str, schema: Schema) -> str | int | float:
    types, word = _types(schema), text.strip()
    if "enum" in schema:
        return next((choice for choice in schema["enum"] if choice.lower() == word.lower()), text)
    if not (_NUMBER.fullmatch(word) and math.isfinite(number := float(word))):
        return text
    if "number" in types:
        return number
    if "integer" in types:
        is_whole = number.is_integer() and not _GROUPED_OR_DECIMAL.fullmatch(word)
        return int(number) if is_whole else text
    return text
