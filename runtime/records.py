"""Dataclasses from JSON, checked against their annotations."""

import dataclasses
import math
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

Record = TypeVar("Record")

_annotations = cache(get_type_hints)


def from_json(record_type: type[Record], data: object, place: str = "") -> Record:
    """Raises ValueError at the first field that does not fit. Unknown fields are left for later releases."""
    return cast(Record, _convert(record_type, data, place))


def _convert(expected: Any, data: object, place: str) -> object:
    origin, arguments = get_origin(expected), get_args(expected)
    if origin in (Union, UnionType):
        for alternative in arguments:
            try:
                return _convert(alternative, data, place)
            except ValueError:
                continue
    elif origin is Literal:
        if data in arguments:
            return data
    elif origin is list and isinstance(data, list):
        return [_convert(arguments[0], item, place) for item in data]
    elif origin is dict and isinstance(data, dict):
        return {key: _convert(arguments[1], item, f"{place}.{key}") for key, item in data.items()}
    elif expected is float:
        if type(data) is int or (type(data) is float and math.isfinite(data)):
            return data
    elif expected is Any or type(data) is expected:
        return data
    elif isinstance(expected, type) and dataclasses.is_dataclass(expected) and isinstance(data, dict):
        return _record(expected, data, place)
    raise ValueError(f"{place.lstrip('.') or 'the document'} cannot be {data!r:.60}")


def _record(record_type: Any, data: dict[str, object], place: str) -> object:
    values = {}
    for field in dataclasses.fields(record_type):
        inner = f"{place}.{field.name}"
        if field.name in data:
            values[field.name] = _convert(_annotations(record_type)[field.name], data[field.name], inner)
        elif field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING:
            raise ValueError(f"{inner.lstrip('.')} is missing")
    return record_type(**values)
