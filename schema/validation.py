"""Checks nodes against a kind's JSON Schema, and words what is wrong from the schema's own titles."""

import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from .conform import Schema, conform
from .errors import Fault
from .node import Node
from .wording import QUOTING_HELP, choices_help, key_path, nearest, quoted

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

_SPACE_HELP = "put a space after the colon"


@cache
def json_schema(kind: str) -> Schema:
    """The JSON Schema of a kind of spec, with its references written out."""
    document = json.loads(files(__package__).joinpath(f"{kind}.schema.json").read_bytes())
    definitions = document.pop("$defs", {})

    def inline(part: Any) -> Any:
        if not isinstance(part, dict):
            return part
        own = {key: inline(value) for key, value in part.items()}
        if reference := own.pop("$ref", None):
            return inline(definitions[reference.removeprefix("#/$defs/")]) | own
        return own

    schema: Schema = inline(document)
    return schema


def validate(document: Node, kind: str, faults: list[Fault]) -> Node:
    """The document in standard form, with its faulty nodes marked. Adds their faults to `faults`."""
    schema = json_schema(kind)
    root = conform(document, schema)
    for key in schema["properties"].keys() - schema["required"]:
        if (node := root.get(key)) and node.value is None:
            del root.entries[key]
    marked: list[Node] = []
    # Unknown keys come first, since a misspelt key stands in for the missing one.
    errors = sorted(_validator(kind).iter_errors(root.data()), key=lambda error: error.validator == "required")
    for error in errors:
        trail = [root]
        for step in error.absolute_path:
            trail.append(trail[-1].items[step] if isinstance(step, int) else trail[-1].entries[step])
        node = trail[-1]
        is_reported = node.faulty and not isinstance(node.value, dict | list)
        if not is_reported:
            faults.extend(_explain(error, node))
        marked += trail
    for node in marked:
        node.faulty = True
    return root


@cache
def _validator(kind: str) -> "Draft202012Validator":
    # Importing jsonschema takes a tenth of a second, which `--help` should not pay.
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json_schema(kind))


def _explain(error: "ValidationError", node: Node) -> Iterator[Fault]:
    schema = error.schema
    assert isinstance(schema, dict)
    subject = key_path(error.absolute_path) or "a spec"
    match error.validator:
        case "additionalProperties":
            yield from _unknown_keys(node, schema)
        case "required":
            for key in schema["required"]:
                if key not in node.entries:
                    yield node.fault(f"the key '{key}' is missing", _example(schema["properties"][key], key))
        case _ if node.value is None:
            yield node.key_fault(f"{subject} has no value", _value_help(node, schema, subject))
        case "enum" if isinstance(node.value, str):
            help = choices_help(node.value, schema["enum"])
            if "," in node.value and isinstance(error.absolute_path[-1], int):
                help = f"write a list in brackets, as [a, b], and {help}"
            yield node.fault(f"{quoted(node.value)} is not {schema['title']}", help)
        case "maximum":
            yield node.fault(f"{subject} must be at most {schema['maximum']:,}")
        case _:
            message = f"{subject} must be {schema['title']}, not {_describe(node)}"
            yield node.fault(message, _value_help(node, schema, subject))


def _unknown_keys(node: Node, schema: Schema) -> Iterator[Fault]:
    known = schema["properties"]
    for key, value in list(node.entries.items()):
        if key in known or any(re.search(pattern, key) for pattern in schema.get("patternProperties", ())):
            continue
        yield value.key_fault(f"unknown key {quoted(key)}", _SPACE_HELP if ":" in key else choices_help(key, known))
        if meant := nearest(key, known):
            node.entries.setdefault(meant, Node(value.position, None, faulty=True))


def _describe(node: Node) -> str:
    if node.spelling:
        return quoted(node.spelling.value) if node.spelling.value.strip() else "empty"
    if isinstance(node.value, dict):
        return "a mapping"
    return f"a list of {len(node.items)}" if node.items else "an empty list"


def _value_help(node: Node, schema: Schema, subject: str) -> str | None:
    if "enum" in schema:
        return choices_help("", schema["enum"])
    if node.value is None and ":" in subject:
        return _SPACE_HELP
    if schema.get("type") == "string" and isinstance(node.value, dict | list):
        return QUOTING_HELP
    return _example(schema)


def _example(schema: Schema, key: str | None = None) -> str | None:
    examples = [json.dumps(example).replace('"', "") for example in schema.get("examples", ())]
    if not examples:
        return None
    if key:
        return f"add it, as in `{key}: {examples[0]}`"
    return "for example " + " or ".join(f"`{example}`" for example in examples)
