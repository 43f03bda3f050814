"""From validated nodes to an ExpressionSpec, with the checks that a JSON Schema cannot state."""

import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .errors import Fault
from .expression import DataFile, ExpressionSpec, OperandSpec
from .limits import MAX_SWEEP_CASES
from .node import Node
from .npy import UnusableFile, read_shape
from .text import Text
from .validation import json_schema
from .wording import quoted

_RESERVED_WORDS = ("for", "in", "None", "True", "False")
_FLOAT32_MAX = 3.4028235e38


def read_expression(root: Node, path: Path | None, faults: list[Fault]) -> ExpressionSpec | None:
    """The spec without its faulty parts, if it has a formula. Adds the faults it finds to `faults`."""
    dtype = _string(root, "dtype") or _default("dtype")
    _check_names(root, faults)
    sizes = _read_sizes(root, faults)
    folder = path.parent if path else Path()
    declared = [_read_operand(name, node, folder, dtype, faults) for name, node in _section(root, "operands").items()]
    operands = {operand.name: operand for operand in declared if operand}
    outputs = _read_outputs(root, faults)
    expression = _text(root, "expression")
    if expression is None:
        return None
    optimize = frozenset(_words(root, "optimize"))
    reference = _string(root, "reference") or ("blas" if optimize & {"structure", "solve"} else "framework")
    return ExpressionSpec(
        path=path,
        name=(_string(root, "name") or (path.stem if path else "expression")).strip(),
        description=_string(root, "description") or "",
        group=(_string(root, "group") or "").strip() or None,
        dtype=dtype,
        sizes=sizes,
        operands=operands,
        expression=expression,
        outputs=outputs,
        optimize=optimize,
        reference="blas" if reference == "blas" else "framework",
        positive=_text(root, "positive"),
        negative=_text(root, "negative"),
        tolerance=_number(root, "tolerance"),
        interfaces=_words(root, "interfaces"),
        unreadable=frozenset(_possible_names(root)).difference(sizes, operands),
    )


def _check_names(root: Node, faults: list[Fault]) -> None:
    """Marks the sizes and operands whose names cannot be used."""
    seen: dict[str, tuple[str, Node]] = {}
    for name, node in (*_section(root, "sizes").items(), *_section(root, "operands").items()):
        # Emitted source would take two names with one normal form for the same.
        first_name, first = seen.setdefault(unicodedata.normalize("NFKC", name), (name, node))
        if name in _RESERVED_WORDS:
            fault = node.key_fault(f"'{name}' is a word of the formula language", f"call it {name}_")
        elif not name.isidentifier():
            help = "use letters, digits and _, and do not start with a digit"
            fault = node.key_fault(f"{quoted(name)} cannot be a name in a formula", help)
        elif first is not node:
            clash = "is both a size and an operand" if name == first_name else f"and '{first_name}' are one name"
            fault = node.key_fault(f"'{name}' {clash}", "rename one of them")
            first.faulty = True
        else:
            continue
        # Validation has already explained `{n:300}`, which is a key with no value.
        if node.value is not None:
            faults.append(fault)
        node.faulty = True


def _read_sizes(root: Node, faults: list[Fault]) -> dict[str, tuple[int, ...]]:
    sizes = {
        name: tuple(dict.fromkeys(int(value.text.value) for value in node.items or [node]))
        for name, node in _section(root, "sizes").items()
        if not node.faulty
    }
    if math.prod(map(len, sizes.values())) > MAX_SWEEP_CASES:
        message = f"the sweep has more than {MAX_SWEEP_CASES:,} cases"
        faults.append(root.entries["sizes"].key_fault(message, "every combination of the sizes is a case"))
        return {name: values[:1] for name, values in sizes.items()}
    return sizes


def _read_operand(name: str, node: Node, folder: Path, dtype: str, faults: list[Fault]) -> OperandSpec | None:
    found = list(_contradictions(name, node, dtype))
    file = None
    if file_node := node.get("file"):
        typed = file_node.text.value
        path = (folder / typed).absolute()
        try:
            file = DataFile(path, read_shape(path), file_node.position)
        except UnusableFile as error:
            found.append(file_node.fault(f"{typed!r} {error.reason}", error.help))
    faults += found
    if found or node.faulty:
        return None
    shape = node if isinstance(node.value, list) else node.get("shape")
    value = _number(node, "value")
    dimensions = tuple(item.text for item in shape.items) if shape else None if file else ()
    properties = tuple(dict.fromkeys(item.text for item in _items(node, "properties")))
    return OperandSpec(name, node.key_position or node.position, dimensions, properties, file, value)


def _contradictions(name: str, node: Node, dtype: str) -> Iterator[Fault]:
    if isinstance(node.value, dict) and not node.entries.keys() & {"shape", "file", "value"}:
        yield node.key_fault(f"{name} needs a shape, a file or a value", "for example {shape: [n, n]}")
    if (value := _number(node, "value")) is None:
        return
    place = node.entries["value"]
    if "file" in node.entries:
        yield place.key_fault(f"{name} has both a file and a value", "keep one of them")
    if _items(node, "shape"):
        yield place.key_fault(f"{name} has a value, so it is a scalar", "leave out the shape, or use a file")
    if value <= 0 and any(item.value == "positive" for item in _items(node, "properties")):
        yield place.fault(f"{name} is declared positive, but its value is {value:g}")
    if dtype == "float32" and abs(value) > _FLOAT32_MAX:
        yield place.fault(f"{value:g} is too large for float32")


def _read_outputs(root: Node, faults: list[Fault]) -> tuple[Text, ...]:
    outputs: dict[str, Text] = {}
    for node in _items(root, "outputs"):
        name = node.text.value
        if not name.isidentifier():
            help = "assign each result to a name in the formula, and list the names as [a, b]"
            faults.append(node.fault(f"the output {quoted(name)} is not a name", help))
        elif name in outputs:
            faults.append(node.fault(f"the output '{name}' is listed twice"))
        else:
            outputs[name] = node.text
    return tuple(outputs.values())


def _possible_names(root: Node) -> Iterator[str]:
    """The declared names; and where a whole section is lost, every word that might have been in it."""
    sections = [root.entries.get("operands"), root.entries.get("sizes", Node(root.position, {}))]
    if all(section and isinstance(section.value, dict) for section in sections):
        for name in (*_section(root, "sizes"), *_section(root, "operands")):
            yield name.partition(":")[0]
        return
    pending = [root]
    while pending:
        node = pending.pop()
        pending += [*node.items, *node.entries.values()]
        if isinstance(node.value, str):
            yield from re.findall(r"[^\W\d]\w*(?!\w|\()", node.value)


def _section(root: Node, key: str) -> dict[str, Node]:
    return root.entries[key].entries if key in root.entries else {}


def _items(parent: Node, key: str) -> list[Node]:
    return node.items if (node := parent.get(key)) else []


def _text(parent: Node, key: str) -> Text | None:
    return node.text if (node := parent.get(key)) else None


def _string(parent: Node, key: str) -> str | None:
    return text.value if (text := _text(parent, key)) else None


def _number(parent: Node, key: str) -> float | None:
    return float(text.value) if (text := _text(parent, key)) else None


def _words(root: Node, key: str) -> tuple[str, ...]:
    words = [item.text.value for item in _items(root, key)] if root.get(key) else _default(key)
    return tuple(dict.fromkeys(words))


def _default(key: str) -> Any:
    return json_schema("expression")["properties"][key]["default"]
