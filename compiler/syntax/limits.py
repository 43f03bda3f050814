"""Limits far above real use, which let later stages recurse over a syntax tree."""

from collections.abc import Iterator

from .tree import Assign, Attribute, Binary, Call, ListOf, Loop, Node, Slice, Subscript, Unary

MAX_NESTING = 100
# Loops are emitted as Python, which compiles at most 20 nested blocks.
MAX_LOOP_NESTING = 16


def too_deeply_nested(root: Node) -> Node | None:
    """A node more than MAX_NESTING levels down. A left operand is no level, so sums may be any length."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_NESTING:
            return node
        if isinstance(node, Binary):
            pending.append((node.left, depth))
        pending.extend((child, depth + 1) for child in _nested(node))
    return None


def _nested(node: Node) -> Iterator[Node]:
    match node:
        case Unary(operand=child) | Binary(right=child) | Attribute(value=child) | Assign(value=child):
            yield child
        case Subscript(value, indices):
            yield from (value, *indices)
        case Slice(start, stop, step):
            yield from filter(None, (start, stop, step))
        case Call(_, arguments, keywords):
            yield from (*arguments, *(value for _, value in keywords))
        case ListOf(items):
            yield from items
        case Loop(_, bounds, body):
            yield from (*bounds, *body)
