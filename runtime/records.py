"""Dataclasses from JSON, checked against their annotations."""

import dataclasses
import math
import sys
from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

Record = TypeVar("Record")
Converter = Callable[[Any], Any]


class _MisfitError(Exception):
    """Each field that it passes through adds its name to the place."""

    def __init__(self, data: object, place: str = "", is_missing: bool = False) -> None:
        self.data, self.place, self.is_missing = data, place, is_missing


def from_json(record_type: type[Record], data: object, place: str = "") -> Record:
    """Raises ValueError at the first field that does not fit. Unknown fields are left for later releases."""
    try:
        return cast(Record, _converter(cast(Any, record_type))(data))
    except _MisfitError as misfit:
        fault = "is missing" if misfit.is_missing else f"cannot be {misfit.data!r:.60}"
        raise ValueError(f"{(place + misfit.place).lstrip('.') or 'the document'} {fault}") from None


@cache
def _converter(expected: Any) -> Converter:
    """Made once for each annotation, as a large results folder holds millions of values."""
    origin, arguments = get_origin(expected), get_args(expected)
    if origin in (Union, UnionType):
        return _union(arguments)
    if origin is Literal:
        return lambda data: data if data in arguments else _refuse(data)
    if origin is list:
        return _list(arguments[0])
    if origin is dict:
        return _mapping(_converter(arguments[1]))
    if expected is float:
        return lambda data: data if type(data) in (float, int) and abs(data) <= sys.float_info.max else _refuse(data)
    if dataclasses.is_dataclass(expected):
        return _record(expected)
    return lambda data: data if type(data) is expected or expected is Any else _refuse(data)


def _refuse(data: object) -> None:
    raise _MisfitError(data)


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _plain_types(annotations: tuple[Any, ...]) -> frozenset[type]:
    """A value of just one of these types needs no further look."""
    return frozenset(each for each in annotations if each in (str, int, bool, type(None)))


def _union(alternatives: tuple[Any, ...]) -> Converter:
    converters = list(map(_converter, alternatives))
    plain = _plain_types(alternatives)

    def convert(data: object) -> object:
        if type(data) in plain:
            return data
        for converter in converters:
            try:
                return converter(data)
            except _MisfitError:
                continue
        raise _MisfitError(data)

    return convert


def _list(item_type: Any) -> Converter:
    item, is_plain, only = _converter(item_type), item_type in (str, int, float), {item_type}

    def convert(data: object) -> object:
        if not isinstance(data, list):
            raise _MisfitError(data)
        # Samples and names are checked all at once, and one by one only to find a misfit.
        if is_plain and {*map(type, data)} <= only and (item_type is not float or math.isfinite(sum(data))):
            return data
        return list(map(item, data))

    return convert


def _mapping(converter: Converter) -> Converter:
    def convert(data: object) -> object:
        if not isinstance(data, dict):
            raise _MisfitError(data)
        values = {}
        try:
            for key, item in data.items():
                values[key] = converter(item)
        except _MisfitError as misfit:
            misfit.place = f".{key}{misfit.place}"
            raise
        return values

    return convert


def _record(record_type: Any) -> Converter:
    annotations = get_type_hints(record_type)
    fields = [
        (
            field.name,
            _plain_types(_alternatives(annotations[field.name])),
            _converter(annotations[field.name]),
            field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING,
        )
        for field in dataclasses.fields(record_type)
    ]

    def convert(data: object) -> object:
        if not isinstance(data, dict):
            raise _MisfitError(data)
        values = {}
        try:
            for name, plain, converter, is_required in fields:
                if name in data:
                    value = data[name]
                    values[name] = value if type(value) in plain else converter(value)
                elif is_required:
                    raise _MisfitError(None, is_missing=True)
        except _MisfitError as misfit:
            misfit.place = f".{name}{misfit.place}"
            raise
        return record_type(**values)

    return convert
