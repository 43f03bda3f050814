"""From validated nodes to a GraphSpec, with the checks that a JSON Schema cannot state."""

import os
from pathlib import Path

from .errors import Fault
from .graph import IMAGE_FORMATS, GraphSpec, InputSpec, KernelSpec, Resolution
from .graph_inputs import NUMBER_FORMATS, read_shape, read_values
from .limits import MAX_SWEEP_CASES
from .node import Node
from .reading import items, name_fault, possible_names, read_outputs, read_threshold, section, string, text, words
from .wording import choices_help, quoted


def read_graph(root: Node, path: Path | None, faults: list[Fault]) -> GraphSpec | None:
    """The spec without its faulty parts, if it has a graph. Adds the faults it finds to `faults`."""
    folder = path.parent if path else Path()
    inputs = [_read_input(name, node, folder, faults) for name, node in section(root, "inputs").items()]
    kernels = [_read_kernel(name, node, faults) for name, node in section(root, "kernels").items()]
    (border,) = words(root, "border", "graph")
    if "border_value" in root.entries and border != "constant" and root.entries.get("border") is root.get("border"):
        message = f"border_value has no effect when the border is {border}"
        faults.append(root.entries["border_value"].key_fault(message, "write `border: constant`"))
    resolutions, outputs = _read_resolutions(root, faults), read_outputs(root, faults)
    graph = text(root, "graph")
    if graph is None:
        return None
    readable = [each.name for each in (*inputs, *kernels) if each]
    return GraphSpec(
        path=path,
        name=(string(root, "name") or (path.stem if path else "graph")).strip(),
        description=string(root, "description") or "",
        group=(string(root, "group") or "").strip() or None,
        threshold=read_threshold(root),
        feature_set=string(root, "feature_set"),
        category=(string(root, "category") or "").strip() or None,
        resolutions=resolutions,
        border=border,
        border_value=int(string(root, "border_value") or 0),
        inputs={each.name: each for each in inputs if each},
        kernels={each.name: each for each in kernels if each},
        graph=graph,
        outputs=outputs,
        scenarios=words(root, "scenarios", "graph"),
        unreadable=frozenset(possible_names(root, "inputs", "kernels")).difference(readable),
    )


def _read_resolutions(root: Node, faults: list[Fault]) -> tuple[Resolution, ...]:
    resolutions = []
    for node in items(root, "resolutions"):
        try:
            resolutions.append(Resolution.parse(node.text.value))
        except ValueError as error:
            faults.append(node.fault(str(error)))
    if len(resolutions) > MAX_SWEEP_CASES:
        faults.append(root.entries["resolutions"].key_fault(f"the sweep has more than {MAX_SWEEP_CASES:,} cases"))
        resolutions = []
    # The defaults also stand in for faulty ones, so that the graph is still checked.
    defaults = words(Node(root.position, {}), "resolutions", "graph")
    return tuple(dict.fromkeys(resolutions or map(Resolution.parse, defaults)))


def _read_input(name: str, node: Node, folder: Path, faults: list[Fault]) -> InputSpec | None:
    if node.faulty:
        return None
    found = [name_fault(name, node.key_fault)]
    format_node = node.get("format") or node
    format = format_node.text.value.strip().upper()
    if format not in (formats := (*IMAGE_FORMATS, *NUMBER_FORMATS)):
        typed = format_node.text.value
        found.append(format_node.fault(f"{quoted(typed)} is not an image format", choices_help(typed, formats)))
    shape, values = read_shape(node, format, found), read_values(node, format, found)
    file = None
    if file_node := node.get("file"):
        file = (folder / file_node.text.value).absolute()
        # Path.is_file raises for a name that is too long.
        if not os.path.isfile(file):  # noqa: PTH113
            found.append(file_node.fault(f"{quoted(file_node.text.value)} is not a file", f"looked for {file}"))
    if (pattern_node := node.get("pattern")) and (file or format in NUMBER_FORMATS):
        found.append(pattern_node.key_fault("only an image with no file takes a pattern", "leave `pattern` out"))
    faults += filter(None, found)
    position, pattern = node.key_position or node.position, string(node, "pattern") or "noise"
    return None if any(found) else InputSpec(name, position, format, file, shape, values, pattern)


def _read_kernel(name: str, node: Node, faults: list[Fault]) -> KernelSpec | None:
    if node.faulty:
        return None
    found = [name_fault(name, node.key_fault)]
    inputs: list[str] = []
    for item in items(node, "inputs"):
        typed = item.text.value
        found.append(
            item.fault(f"{quoted(typed)} is listed twice") if typed in inputs else name_fault(typed, item.fault)
        )
        inputs.append(typed)
    faults += filter(None, found)
    if any(found):
        return None
    output, formula = node.entries["output"].text.value, node.entries["formula"].text
    return KernelSpec(name, node.key_position or node.position, tuple(inputs), output, formula)
