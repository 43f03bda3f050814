"""From validated nodes to a BenchmarkSpec. Its Python files are read as text, and never run."""

import os
import re
from pathlib import Path

from .benchmark import BENCH_FILES, BenchmarkSpec, FunctionName, Implementation
from .conform import Schema
from .errors import Fault
from .node import Node
from .reading import read_threshold
from .validation import json_schema
from .wording import choices_help, nearest, quoted

# With any of these, a file can define a name that its text does not hold.
_MAKES_NAMES = re.compile(r"import\s*\*|\b(?:globals|locals|vars|exec|setattr|__getattr__|__dict__)\b")


def read_benchmark(root: Node, path: Path | None, faults: list[Fault]) -> BenchmarkSpec | None:
    """Adds the faults it finds to `faults`."""
    schema = json_schema("benchmark")
    folder = (path.parent if path else Path()).absolute()
    if path and path.name not in BENCH_FILES and "kind" not in root.entries:
        faults.append(root.fault("the key 'kind' is missing", "add `kind: benchmark`, or call the file bench.yaml"))
    _check_for_slips(root, schema, faults)
    generator = _function(root.get("input_generator"), folder, faults)
    validator = _function(root.get("validator"), folder, faults)
    tolerance = root.get("tolerance")
    if tolerance and "validator" in root.entries:
        help = "remove it, or remove the validator to compare outputs with the baseline's"
        faults.append(tolerance.key_fault("tolerance has no effect where there is a validator", help))

    nodes = root.entries["implementations"].items if "implementations" in root.entries else []
    implementations = []
    for node in nodes:
        _check_for_slips(node, schema["properties"]["implementations"]["items"], faults)
        if implementation := _implementation(node, folder, faults):
            implementations.append(implementation)
    names = _names(nodes, faults)
    if (baseline := root.get("baseline")) and names and _string(root, "baseline") not in names:
        name = baseline.text.value
        faults.append(baseline.fault(f"the baseline {quoted(name)} is no implementation", choices_help(name, names)))
    if not generator or not implementations:
        return None
    return BenchmarkSpec(
        folder=folder,
        name=_string(root, "name"),
        description=_description(root),
        group=_string(root, "group") or None,
        threshold=read_threshold(root),
        xlabel=_string(root, "xlabel") or schema["properties"]["xlabel"]["default"],
        input_generator=generator,
        validator=validator,
        tolerance=float(tolerance.text.value) if tolerance else None,
        baseline=_string(root, "baseline") or implementations[0].name,
        implementations=tuple(implementations),
    )


def _check_for_slips(node: Node, schema: Schema, faults: list[Fault]) -> None:
    """numba_bench ignores other keys, but ignoring `validater` would leave the outputs unvalidated."""
    absent = schema["properties"].keys() - node.entries.keys()
    for key, value in node.entries.items():
        if key not in schema["properties"] and not key.startswith("x-") and (meant := nearest(key, absent)):
            faults.append(value.key_fault(f"unknown key {quoted(key)}", f"did you mean '{meant}'?"))


def _names(implementations: list[Node], faults: list[Fault]) -> list[str]:
    names: list[str] = []
    for implementation in implementations:
        if node := implementation.get("name"):
            name = _string(implementation, "name")
            if name in names:
                faults.append(node.fault(f"two implementations are called {quoted(name)}", "rename one of them"))
            elif name == "category":
                faults.append(node.fault("results.json has its own use for the name 'category'", "rename it"))
            names.append(name)
    return names


def _implementation(node: Node, folder: Path, faults: list[Fault]) -> Implementation | None:
    listed = node.get("requires")
    requires = frozenset(item.text.value.strip() for item in listed.items) if listed else frozenset()
    # One that may be skipped must not stop the others, so its file is only missed when it runs.
    function = _function(node.get("function"), folder, faults, must_exist=not requires)
    return Implementation(_string(node, "name"), _description(node), function, requires) if function else None


def _function(node: Node | None, folder: Path, faults: list[Fault], must_exist: bool = True) -> FunctionName | None:
    if node is None:
        return None
    home, _, name = node.text.value.strip().rpartition(":")
    is_module = _is_dotted_name(home) and not home.endswith(".py") and not os.path.isfile(folder / home)  # noqa: PTH113
    function = FunctionName(home, name, None if is_module else folder / home)
    if not _is_dotted_name(name):
        faults.append(node.fault(f"{quoted(name)} is not the name of a function"))
    elif function.file and must_exist and (fault := _absence(node, function, function.file)):
        faults.append(fault)
    return function


def _absence(node: Node, function: FunctionName, file: Path) -> Fault | None:
    try:
        text = file.read_text("utf-8", errors="replace")
    except OSError as error:
        match = nearest(file.name, (other.name for other in file.parent.glob("*.py"))) if error.errno == 2 else None
        help = f"did you mean {match}?" if match else "a file's path starts at the spec's folder"
        return node.fault(f"cannot read {function.home}: {error.strerror}", help)
    name = function.name.partition(".")[0]
    if not name.isascii() or re.search(rf"\b{name}\b", text) or _MAKES_NAMES.search(text):
        return None
    defined = re.findall(r"^def (\w+)", text, re.MULTILINE)
    return node.fault(f"{function.home} has no {quoted(name)}", choices_help(name, defined) if defined else None)


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _description(parent: Node) -> str:
    node = parent.get("description")
    return node.value if node and isinstance(node.value, str) else ""


def _string(parent: Node, key: str) -> str:
    return node.text.value.strip() if (node := parent.get(key)) else ""
