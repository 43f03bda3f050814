"""What the readers of every kind take from validated nodes."""

import re
from collections.abc import Callable, Iterator

from .errors import Fault
from .node import Node
from .text import Text
from .validation import json_schema
from .wording import quoted

_RESERVED_WORDS = ("for", "in", "None", "True", "False")


def section(root: Node, key: str) -> dict[str, Node]:
    return root.entries[key].entries if key in root.entries else {}


def items(parent: Node, key: str) -> list[Node]:
    return node.items if (node := parent.get(key)) else []


def text(parent: Node, key: str) -> Text | None:
    return node.text if (node := parent.get(key)) else None


def string(parent: Node, key: str) -> str | None:
    return found.value if (found := text(parent, key)) else None


def read_threshold(root: Node) -> float | None:
    written = (string(root, "threshold") or "").strip()
    return float(written.removesuffix("%")) / (100 if written.endswith("%") else 1) if written else None


def words(root: Node, key: str, kind: str) -> tuple[str, ...]:
    """The distinct words under a key, or the default in the kind's schema."""
    if node := root.get(key):
        return tuple(dict.fromkeys(item.text.value for item in ([node] if node.spelling else node.items)))
    default = json_schema(kind)["properties"][key]["default"]
    return (default,) if isinstance(default, str) else tuple(default)


def name_fault(name: str, fault: Callable[[str, str], Fault]) -> Fault | None:
    """Why a formula could not use the name."""
    if name in _RESERVED_WORDS:
        return fault(f"'{name}' is a word of the formula language", f"call it {name}_")
    if not name.isidentifier():
        help = "use letters, digits and _, and do not start with a digit"
        return fault(f"{quoted(name)} cannot be a name in a formula", help)
    return None


def read_outputs(root: Node, faults: list[Fault]) -> tuple[Text, ...]:
    outputs: dict[str, Text] = {}
    for node in items(root, "outputs"):
        name = node.text.value
        if not name.isidentifier():
            help = "assign each result to a name in the formula, and list the names as [a, b]"
            faults.append(node.fault(f"the output {quoted(name)} is not a name", help))
        elif name in outputs:
            faults.append(node.fault(f"the output '{name}' is listed twice"))
        else:
            outputs[name] = node.text
    return tuple(outputs.values())


def possible_names(root: Node, required: str, optional: str) -> Iterator[str]:
    """The names that two sections declare; and where one is lost, every word that might have been in it."""
    sections = [root.entries.get(required), root.entries.get(optional, Node(root.position, {}))]
    if all(each and isinstance(each.value, dict) for each in sections):
        for name in (*section(root, optional), *section(root, required)):
            yield name.partition(":")[0]
        return
    pending = [root]
    while pending:
        node = pending.pop()
        pending += [*node.items, *node.entries.values()]
        if isinstance(node.value, str):
            yield from re.findall(r"[^\W\d]\w*(?!\w|\()", node.value)
