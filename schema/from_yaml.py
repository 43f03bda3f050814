"""Builds a spec's nodes from YAML's events.

PyYAML's own composer recurses without a bound, keeps the last of two equal keys and guesses the types of
scalars, so the nodes are put together here.
"""

from dataclasses import replace

import yaml

from .errors import Fault, Position, SpecError
from .limits import Budget
from .node import Node
from .source import ScalarLocator, Source
from .text import Text
from .wording import QUOTING_HELP, quoted
from .yaml_file import events, read_source

_NULLS = {"", "~", "null", "Null", "NULL"}
_PLAIN_TAGS = {None} | {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "seq", "map")}
_SPLIT_MESSAGE = "inside { } or [ ], YAML ends this value at the comma"


def read_yaml(name: str, faults: list[Fault]) -> Node:
    """Adds faults to `faults`, and raises SpecError for one that ends the reading."""
    return _Composer(read_source(name), faults).document()


class _Composer:
    def __init__(self, source: Source, faults: list[Fault]) -> None:
        self._source = source
        self._faults = faults
        self._events = events(source)
        self._anchors: dict[str, Node] = {}
        self._budget = Budget()

    def document(self) -> Node:
        roots = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, 0)).value is not None:
                roots.append(node)
        if not roots:
            raise SpecError([Fault(Position(self._source.name), "the file is empty")])
        if len(roots) > 1:
            self._faults.append(roots[1].fault("a second YAML document starts here", "keep one spec in a file"))
        return roots[0]

    def _node(self, event: yaml.Event, depth: int) -> Node:
        start, end = self._span(event)
        node = Node(self._source.position(start), None)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), node, depth)
        assert isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent)
        self._budget.spend(node.position, depth, len(getattr(event, "value", "")))
        if isinstance(event, yaml.ScalarEvent):
            locator = ScalarLocator(self._source, start, end, event.style or "", event.value)
            node.spelling = Text(event.value, locator)
            node.value = event.value if event.style or event.value not in _NULLS else None
        else:
            children = self._children(depth + 1)
            if isinstance(event, yaml.MappingStartEvent):
                pairs = list(zip(children[::2], children[1::2], strict=True))
                node.value = self._entries(self._rejoin_pairs(pairs) if event.flow_style else pairs)
            else:
                node.value = children
                if event.flow_style:
                    self._check_split_items(node)
        if event.tag not in _PLAIN_TAGS:
            self._refuse(node, f"YAML takes this for the tag {quoted(str(event.tag))}", QUOTING_HELP)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _span(self, event: yaml.Event) -> tuple[int, int]:
        start, end = event.start_mark, event.end_mark
        assert start is not None and end is not None
        return self._source.index(start.line, start.column), self._source.index(end.line, end.column)

    def _children(self, depth: int) -> list[Node]:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth))
        return children

    def _alias(self, anchor: str, alias: Node, depth: int) -> Node:
        if anchor not in self._anchors:
            self._refuse(alias, f"no anchor &{anchor} is complete before this alias")
            return alias
        pending = [(self._anchors[anchor], depth)]
        while pending:
            node, depth = pending.pop()
            characters = len(node.spelling.value) if node.spelling else sum(map(len, node.entries))
            self._budget.spend(alias.position, depth, characters)
            pending.extend((child, depth + 1) for child in (*node.items, *node.entries.values()))
        return replace(self._anchors[anchor])

    def _entries(self, pairs: list[tuple[Node, Node]]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in pairs:
            if key.spelling is None:
                self._refuse(key, "a key must be a name", QUOTING_HELP)
            elif (name := key.spelling.value) == "<<":
                merged = self._merged(value) | merged
            elif name in own:
                line = (own[name].key_position or own[name].position).line
                self._refuse(key, f"the key {quoted(name)} is given twice", f"the first is on line {line}")
            else:
                own[name] = Node(value.position, value.value, value.spelling, key.position, value.faulty)
        return merged | own

    def _merged(self, value: Node) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for mapping in value.items or [value]:
            if not isinstance(mapping.value, dict) and not mapping.faulty:
                self._refuse(mapping, "`<<` merges a mapping, or a list of mappings")
            for name, node in mapping.entries.items():
                entries.setdefault(name, node)
        return entries

    def _rejoin_pairs(self, pairs: list[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
        """`{a: solve(A, B)}` reads as the keys `a` and `B)`: report that, and not what follows from it."""
        kept: list[tuple[Node, Node]] = []
        for key, value in pairs:
            is_bare = value.value is None and _character_before(value) != ":"
            if not (is_bare and kept and isinstance(kept[-1][1].value, str)) or ":" in str(key.value):
                kept.append((key, value))
            elif not kept[-1][1].faulty:
                is_number = str(key.value)[:1].isdigit()
                help = "write a number as 1000 or 0.5, and a list as [a, b]"
                self._refuse(kept[-1][1], _SPLIT_MESSAGE, help if is_number else "put it in quotes, or a list in [ ]")
        return kept

    def _check_split_items(self, sequence: Node) -> None:
        """`[min(n, m)]` reads as the items `min(n` and `m)`."""
        balances = [_open_parentheses(item) for item in sequence.items]
        if sum(balances) == 0 and any(balances):
            first = next(item for item in sequence.items if _open_parentheses(item))
            self._refuse(first, _SPLIT_MESSAGE, "put it in quotes")
            sequence.value = [first]

    def _refuse(self, node: Node, message: str, help: str | None = None) -> None:
        node.faulty = True
        self._faults.append(node.fault(message, help))


def _character_before(node: Node) -> str:
    position = node.position
    return position.source_line[: position.column - 1].rstrip()[-1:]


def _open_parentheses(node: Node) -> int:
    return node.value.count("(") - node.value.count(")") if isinstance(node.value, str) else 0
