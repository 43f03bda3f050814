"""The values of a spec with their positions, whether they came from YAML or from a Python mapping."""

from dataclasses import dataclass
from typing import TypeAlias

from .errors import Fault, Position
from .text import Text

Value: TypeAlias = "str | int | float | list[Node] | dict[str, Node] | None"


@dataclass
class Node:
    position: Position
    # A scalar is a string until the schema says that it is a number, so YAML's guesses never apply.
    value: Value
    # A scalar as it was typed.
    spelling: Text | None = None
    # Where the key stands, for a value in a mapping.
    key_position: Position | None = None
    # A fault in it has been reported.
    faulty: bool = False

    @property
    def entries(self) -> dict[str, "Node"]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list["Node"]:
        return self.value if isinstance(self.value, list) else []

    @property
    def text(self) -> Text:
        """A scalar in its standard form, such as `1000` for `1e3` and `spd` for `SPD`."""
        assert self.spelling is not None
        return Text(str(self.value), self.spelling.locate)

    def get(self, key: str) -> "Node | None":
        """The value of a key, unless it is absent or faulty."""
        node = self.entries.get(key)
        return None if node is None or node.faulty else node

    def holding(self, value: Value, faulty: bool = False) -> "Node":
        """A copy with another value."""
        return Node(self.position, value, self.spelling, self.key_position, self.faulty or faulty)

    def data(self) -> object:
        """The plain JSON value."""
        if isinstance(self.value, dict):
            return {key: node.data() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.data() for node in self.value]
        return self.value

    def fault(self, message: str, help: str | None = None) -> Fault:
        return Fault(self.position, message, help)

    def key_fault(self, message: str, help: str | None = None) -> Fault:
        return Fault(self.key_position or self.position, message, help)
