"""The masks of the non-linear filter."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .catalogue import Misuse

Matrix = Sequence[Sequence[int]]

# In the order of their OpenVX numbers: whether (x, y) counts, among so many columns and rows.
PATTERNS: dict[str, Callable[[int, int, int, int], bool]] = {
    "box": lambda x, y, columns, rows: True,
    "cross": lambda x, y, columns, rows: x == columns // 2 or y == rows // 2,
    "disk": lambda x, y, columns, rows: ((2 * x + 1) / columns - 1) ** 2 + ((2 * y + 1) / rows - 1) ** 2 <= 1,
}


class Mask(NamedTuple):
    entries: Matrix
    # The column and the row that lie on the pixel being computed.
    origin: tuple[int, int]

    @property
    def is_centred(self) -> bool:
        return self.origin == middle(self.entries)


def middle(matrix: Matrix) -> tuple[int, int]:
    return len(matrix[0]) // 2, len(matrix) // 2


def patterned(pattern: str, columns: int, rows: int) -> Matrix:
    return tuple(tuple(255 * PATTERNS[pattern](x, y, columns, rows) for x in range(columns)) for y in range(rows))


def mask_of(
    mask: Matrix | None, pattern: str | None, size: Sequence[int] | None, origin: Sequence[int] | None, **_: object
) -> Mask:
    """From a node's parameters. Raises Misuse."""
    if mask is None and pattern:
        mask = patterned(pattern, *(size or (3, 3)))
    elif mask is None or pattern or size:
        raise Misuse("it takes either mask, or pattern and size", 'for example pattern="disk", size=[5, 5]')
    if {entry for row in mask for entry in row} - {0, 255}:
        raise Misuse("mask may hold only 0 and 255", "write 255 for each pixel that counts", "mask")
    column, row = origin or middle(mask)
    if column >= len(mask[0]) or row >= len(mask):
        message = f"origin is column {column}, row {row}, outside a mask of {len(mask)} rows of {len(mask[0])}"
        raise Misuse(message, "both count from 0", "origin")
    return Mask(mask, (column, row))
