"""The JSON Schema of a stored result, made from the model so that the two cannot part."""

from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from ..experiments import KINDS
from .model import FORMAT, Result

Schema = dict[str, Any]
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def result_schema() -> Schema:
    """It allows further fields, which later releases may add."""
    schema = _schema_of(Result)
    properties = {"format": {"const": FORMAT}, **schema["properties"], "kind": {"enum": list(KINDS)}}
    properties["samples"]["additionalProperties"] |= {"minItems": 1, "items": {"type": "number", "exclusiveMinimum": 0}}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"a stored result of specc, format {FORMAT}",
        **schema,
        "required": ["format", *schema["required"]],
        "properties": properties,
    }


def _schema_of(annotation: Any) -> Schema:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        if all(each in _TYPES for each in arguments):
            return {"type": [_TYPES[each] for each in arguments]}
        return {"anyOf": list(map(_schema_of, arguments))}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": _schema_of(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema_of(arguments[1])}
    if is_dataclass(annotation):
        return {
            "type": "object",
            "required": [each.name for each in fields(annotation) if each.default is each.default_factory is MISSING],
            "properties": {name: _schema_of(hint) for name, hint in get_type_hints(annotation).items()},
        }
    return {"type": _TYPES[annotation]}
