"""The syntax tree of formulas and graphs. `offset` is where an error about the node points in the text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Node:
    offset: int = field(compare=False, kw_only=True)


@dataclass(frozen=True)
class Constant(Node):
    value: bool | int | float | str | None


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Unary(Node):
    operator: str
    operand: "Expression"


@dataclass(frozen=True)
class Binary(Node):
    operator: str
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class Attribute(Node):
    value: "Expression"
    name: str


@dataclass(frozen=True)
class Slice(Node):
    start: "Expression | None"
    stop: "Expression | None"
    step: "Expression | None"


@dataclass(frozen=True)
class Subscript(Node):
    value: "Expression"
    indices: tuple["Expression | Slice", ...]


@dataclass(frozen=True)
class Call(Node):
    function: str
    arguments: tuple["Expression", ...]
    keywords: tuple[tuple[Name, "Expression"], ...] = ()
    # The prefix that was dropped, such as `np.linalg`.
    library: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class ListOf(Node):
    items: tuple["Expression", ...]


Expression = Constant | Name | Unary | Binary | Attribute | Subscript | Call | ListOf


@dataclass(frozen=True)
class Assign(Node):
    """`x += y` arrives as `x = x + y`: it rebinds, and never changes an array."""

    targets: tuple[Name, ...]
    value: Expression


@dataclass(frozen=True)
class Loop(Node):
    """`for variable in range(*bounds):`"""

    variable: Name
    bounds: tuple[Expression, ...]
    body: tuple["Statement", ...]


Statement = Assign | Loop | Expression
