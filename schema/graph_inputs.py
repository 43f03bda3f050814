"""The inputs of a graph that are no image of the resolution's size: tensors, scalars, and images with a `shape`."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from .errors import Fault
from .node import Node
from .wording import quoted

MAX_RANK = 6
MAX_LEVELS = 16


class NumberFormat(NamedTuple):
    # `tensor`, `pyramid`, `scalar`, `count` or `boolean`.
    sort: str
    dtype: str
    # What `values` may span.
    least: int
    most: int


NUMBER_FORMATS = {
    "TENSOR_U8": NumberFormat("tensor", "uint8", 0, 255),
    "TENSOR_S8": NumberFormat("tensor", "int8", -128, 127),
    "TENSOR_Q78": NumberFormat("tensor", "int16", -(2**15), 2**15 - 1),
    "PYRAMID_U8": NumberFormat("pyramid", "uint8", 0, 255),
    "PYRAMID_S16": NumberFormat("pyramid", "int16", -(2**15), 2**15 - 1),
    "BOOL": NumberFormat("boolean", "int32", 0, 1),
    "INT8": NumberFormat("scalar", "int8", -128, 127),
    "UINT8": NumberFormat("scalar", "uint8", 0, 255),
    "INT16": NumberFormat("scalar", "int16", -(2**15), 2**15 - 1),
    "UINT16": NumberFormat("scalar", "uint16", 0, 2**16 - 1),
    "UINT32": NumberFormat("scalar", "uint32", 0, 2**32 - 1),
    "SIZE": NumberFormat("count", "int64", 0, 2**63 - 1),
    "INT32": NumberFormat("scalar", "int32", -(2**31), 2**31 - 1),
    "FLOAT32": NumberFormat("scalar", "float32", -(2**24), 2**24),
}


@dataclass(frozen=True)
class Extent:
    """`number` itself; or, with a side of the resolution, that side divided by it and rounded down, or up."""

    side: str | None
    number: int
    rounds_up: bool = False

    def at(self, width: int, height: int) -> int:
        side = width if self.side == "width" else height
        return (side + self.rounds_up * (self.number - 1)) // self.number if self.side else self.number


FULL_SIZE = (Extent("height", 1), Extent("width", 1))


def read_shape(declaration: Node, format: str, faults: list[Fault | None]) -> tuple[Extent, ...]:
    sort = NUMBER_FORMATS[format].sort if format in NUMBER_FORMATS else "image"
    node = declaration.get("shape")
    if sort == "pyramid" and not (node and len(node.items) == 3 and _is_level_count(node.items[0])):
        message = f"a pyramid's shape is its levels, from 1 to {MAX_LEVELS}, its height and its width"
        faults.append((node or declaration).fault(message, "for example shape: [3, height, width]"))
        return ()
    if node is None:
        return FULL_SIZE if sort in ("image", "tensor") else ()
    if sort not in ("image", "tensor", "pyramid"):
        faults.append(node.key_fault(f"{format} is one number, and has no shape", "leave `shape` out"))
    elif sort == "image" and len(node.items) != len(FULL_SIZE):
        faults.append(node.fault("an image's shape is its height and its width", "for example shape: [32, 48]"))
    elif len(node.items) > MAX_RANK:
        faults.append(node.fault(f"a tensor has at most {MAX_RANK} dimensions"))
    extents = []
    for item in node.items:
        typed = "" if item.faulty else item.text.value
        if match := re.fullmatch(r"(width|height)|(?:(width|height) */ *)?([1-9][0-9]{0,8})", typed.strip()):
            extents.append(Extent(match[1] or match[2], int(match[3] or 1)))
        elif match := re.fullmatch(r"ceil\((width|height) */ *([1-9][0-9]{0,8})\)", typed.strip()):
            extents.append(Extent(match[1], int(match[2]), rounds_up=True))
        elif not item.faulty:
            help = "write a whole number above 0, width, height, or as in width/8 or ceil(width/8)"
            faults.append(item.fault(f"{quoted(typed)} is not an extent", help))
    return tuple(extents)


def _is_level_count(node: Node) -> bool:
    return not node.faulty and node.text.value.strip() in map(str, range(1, MAX_LEVELS + 1))


def read_values(declaration: Node, format: str, faults: list[Fault | None]) -> tuple[int, int] | None:
    """The range that a tensor or a scalar is drawn from. None for an image."""
    node, number = declaration.get("values"), NUMBER_FORMATS.get(format)
    if number is None:
        if node:
            faults.append(node.key_fault("only a tensor, a pyramid or a scalar takes `values`", "leave it out"))
        return None
    if file := declaration.get("file"):
        faults.append(file.key_fault(f"only an image can come from a file, and this is {format}"))
    if node is None:
        return number.least, number.most
    match node.data():
        case [int(least), int(most)] if number.least <= least <= most <= number.most:
            return least, most
    message = f"values must be the least and then the greatest, from {number.least} to {number.most} for {format}"
    faults.append(node.fault(message, "for example values: [0, 1]"))
    return None
