"""From validated nodes to an ExpressionSpec, with the checks that a JSON Schema cannot state."""

import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from .errors import Fault
from .expression import DataFile, ExpressionSpec, OperandSpec
from .limits import MAX_SWEEP_CASES
from .node import Node
from .npy import UnusableFile, read_shape
from .reading import items, name_fault, possible_names, read_outputs, read_threshold, section, string, text, words

_FLOAT32_MAX = 3.4028235e38


def read_expression(root: Node, path: Path | None, faults: list[Fault]) -> ExpressionSpec | None:
    """The spec without its faulty parts, if it has a formula. Adds the faults it finds to `faults`."""
    dtype = words(root, "dtype", "expression")[0]
    _check_names(root, faults)
    sizes = _read_sizes(root, faults)
    folder = path.parent if path else Path()
    declared = [_read_operand(name, node, folder, dtype, faults) for name, node in section(root, "operands").items()]
    operands = {operand.name: operand for operand in declared if operand}
    outputs = read_outputs(root, faults)
    expression = text(root, "expression")
    if expression is None:
        return None
    optimize = frozenset(words(root, "optimize", "expression"))
    reference = string(root, "reference") or ("blas" if optimize & {"structure", "solve"} else "framework")
    return ExpressionSpec(
        path=path,
        name=(string(root, "name") or (path.stem if path else "expression")).strip(),
        description=string(root, "description") or "",
        group=(string(root, "group") or "").strip() or None,
        threshold=read_threshold(root),
        dtype=dtype,
        sizes=sizes,
        operands=operands,
        expression=expression,
        outputs=outputs,
        optimize=optimize,
        reference="blas" if reference == "blas" else "framework",
        positive=text(root, "positive"),
        negative=text(root, "negative"),
        tolerance=_number(root, "tolerance"),
        interfaces=words(root, "interfaces", "expression"),
        unreadable=frozenset(possible_names(root, "operands", "sizes")).difference(sizes, operands),
    )


def _check_names(root: Node, faults: list[Fault]) -> None:
    """Marks the sizes and operands whose names cannot be used."""
    seen: dict[str, tuple[str, Node]] = {}
    for name, node in (*section(root, "sizes").items(), *section(root, "operands").items()):
        # Emitted source would take two names with one normal form for the same.
        first_name, first = seen.setdefault(unicodedata.normalize("NFKC", name), (name, node))
        fault = name_fault(name, node.key_fault)
        if fault is None and first is not node:
            clash = "is both a size and an operand" if name == first_name else f"and '{first_name}' are one name"
            fault = node.key_fault(f"'{name}' {clash}", "rename one of them")
            first.faulty = True
        if fault is None:
            continue
        # Validation has already explained `{n:300}`, which is a key with no value.
        if node.value is not None:
            faults.append(fault)
        node.faulty = True


def _read_sizes(root: Node, faults: list[Fault]) -> dict[str, tuple[int, ...]]:
    sizes = {
        name: tuple(dict.fromkeys(int(value.text.value) for value in node.items or [node]))
        for name, node in section(root, "sizes").items()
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
    properties = tuple(dict.fromkeys(item.text for item in items(node, "properties")))
    return OperandSpec(name, node.key_position or node.position, dimensions, properties, file, value)


def _contradictions(name: str, node: Node, dtype: str) -> Iterator[Fault]:
    if isinstance(node.value, dict) and not node.entries.keys() & {"shape", "file", "value"}:
        yield node.key_fault(f"{name} needs a shape, a file or a value", "for example {shape: [n, n]}")
    if (value := _number(node, "value")) is None:
        return
    place = node.entries["value"]
    if "file" in node.entries:
        yield place.key_fault(f"{name} has both a file and a value", "keep one of them")
    if items(node, "shape"):
        yield place.key_fault(f"{name} has a value, so it is a scalar", "leave out the shape, or use a file")
    if value <= 0 and any(item.value == "positive" for item in items(node, "properties")):
        yield place.fault(f"{name} is declared positive, but its value is {value:g}")
    if dtype == "float32" and abs(value) > _FLOAT32_MAX:
        yield place.fault(f"{value:g} is too large for float32")


def _number(parent: Node, key: str) -> float | None:
    return float(found) if (found := string(parent, key)) else None
