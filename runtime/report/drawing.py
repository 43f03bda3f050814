"""A graph spec as boxes and arrows, from top to bottom."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from statistics import fmean

from specc.compiler.syntax.tree import Assign, Attribute, Call, Constant, ListOf, Loop, Name, Statement, Subscript

from .stored_spec import names_in, source_of, spec_fields, statements_of
from .summary import grouped

# Beyond these, a drawing says less than the graph's text.
MOST_BOXES, MOST_STATEMENTS = 80, 1000
BOX_HEIGHT = 30
_ROW_HEIGHT, _GAP, _CHARACTER_WIDTH, _PADDING = 58, 18, 7.9, 24


@dataclass(eq=False)
class Box:
    # `input`, `node` or `output`; or `bend`, which keeps a lane free for an arrow that passes a row.
    role: str
    label: str = ""
    sources: list["Box"] = field(default_factory=list)
    row: int = 0
    # Of its middle.
    x: float = 0

    @property
    def width(self) -> float:
        return round(len(self.label) * _CHARACTER_WIDTH + _PADDING) if self.label else 0

    @property
    def top(self) -> int:
        return self.row * _ROW_HEIGHT + 1


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    # SVG paths.
    arrows: list[str]
    width: float
    height: float


class _CannotDrawError(Exception):
    pass


class _Wiring:
    """Follows a graph's statements, keeping the boxes that each name's value comes from."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self.boxes = [Box("input", name) for name in inputs]
        self.values = {box.label: [box] for box in self.boxes}
        self.last: list[Box] = []
        self._statements = 0

    def follow(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            self._statements += 1
            if self._statements > MOST_STATEMENTS:
                raise _CannotDrawError
            match statement:
                case Assign(targets, value):
                    self.last = self._sources(value)
                    self.values |= {target.name: self.last for target in targets}
                case Loop(_, bounds, body):
                    for _ in _range(bounds):
                        self.follow(body)
                case _:
                    self.last = self._sources(statement)

    def add(self, role: str, label: str, sources: Sequence[Box]) -> Box:
        if len(self.boxes) >= MOST_BOXES:
            raise _CannotDrawError
        row = 1 + max((source.row for source in sources), default=-1)
        self.boxes.append(Box(role, label, list(dict.fromkeys(sources)), row))
        return self.boxes[-1]

    def _sources(self, node: object) -> list[Box]:
        match node:
            case Name(name):
                return self.values.get(name, [])
            case Subscript(value) | Attribute(value):
                return self._sources(value)
            case ListOf(items):
                return [box for item in items for box in self._sources(item)]
            case Call(function, arguments, keywords):
                given = (*arguments, *(value for _, value in keywords))
                return [self.add("node", function, [box for each in given for box in self._sources(each)])]
        return []


def _range(bounds: Sequence[object]) -> range:
    numbers = [bound.value for bound in bounds if isinstance(bound, Constant) and isinstance(bound.value, int)]
    if len(numbers) != len(bounds) or not 1 <= len(numbers) <= 3 or numbers[2:] == [0]:
        raise _CannotDrawError
    return range(*numbers)


@lru_cache(maxsize=256)
def draw(text: str) -> Drawing | None:
    """Of a spec's text. None if its graph is too large, or its shape cannot be told from the text alone."""
    fields = spec_fields(text)
    wiring = _Wiring(names_in(fields.get("inputs")))
    try:
        wiring.follow(statements_of(source_of(text, "graph")))
        named = {name: wiring.values.get(name, []) for name in names_in(fields.get("outputs"))}
        outputs = [wiring.add("output", name, own) for name, own in (named or {"result": wiring.last}).items()]
    except _CannotDrawError:
        return None
    return _laid_out(_needed(wiring.boxes, outputs)) if all(box.sources for box in outputs) else None


def _needed(boxes: Sequence[Box], outputs: Sequence[Box]) -> list[Box]:
    """As in a run, what no output depends on is left out."""
    needed = set(outputs)
    for box in reversed(boxes):
        if box in needed:
            needed.update(box.sources)
    return [box for box in boxes if box in needed]


def _laid_out(boxes: list[Box]) -> Drawing:
    routes = [
        [source, *(Box("bend", row=row) for row in range(source.row + 1, box.row)), box]
        for box in boxes
        for source in box.sources
    ]
    above = grouped((pair for route in routes for pair in pairwise(route)), lambda pair: pair[1])
    rows = grouped([*boxes, *(bend for route in routes for bend in route[1:-1])], lambda box: box.row)
    widths = {index: sum(box.width + _GAP for box in row) for index, row in rows.items()}
    width = max(widths.values())
    for index, row in sorted(rows.items()):
        # Under the mean of what feeds it, so that few arrows cross.
        row.sort(key=lambda box: fmean(upper.x for upper, _ in above[box]) if box in above else 0)
        left = (width - widths[index]) / 2
        for box in row:
            box.x = left + (box.width + _GAP) / 2
            left += box.width + _GAP
    return Drawing(boxes, list(map(_path, routes)), width, max(box.top for box in boxes) + BOX_HEIGHT + 1)


def _path(route: Sequence[Box]) -> str:
    steps = [f"M{route[0].x:g},{route[0].top + BOX_HEIGHT}"]
    for upper, lower in pairwise(route):
        middle = (upper.top + BOX_HEIGHT + lower.top) / 2
        # Arrows into one box land apart, each on the side that it comes from.
        end = lower.x + max(-lower.width / 4, min(lower.width / 4, (upper.x - lower.x) / 4))
        steps.append(f"C{upper.x:g},{middle:g} {end:g},{middle - 6:g} {end:g},{lower.top}")
        if lower.role == "bend":
            steps.append(f"v{BOX_HEIGHT}")
    return "".join(steps)
