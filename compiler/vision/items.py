"""Lists whose length depends on the image: OpenVX's arrays."""

from dataclasses import dataclass

from .datatypes import DataType, Layout
from .parameters import Integer

# The dtype of each sort's table, and its columns.
FIELDS = {
    "keypoints": ("float32", ("x", "y", "strength", "scale", "orientation", "tracking_status", "error")),
    "coordinates": ("int32", ("x", "y")),
    "lines": ("float32", ("start_x", "start_y", "end_x", "end_y")),
}
CAPACITY = Integer(1, 2**24, default=10_000)


@dataclass(frozen=True)
class Items(DataType):
    """Passed as `(table, length)`. The first `length` rows of the table are the items, and the others are zero."""

    format: str
    capacity: int

    @property
    def layouts(self) -> tuple[Layout, ...]:
        dtype, columns = FIELDS[self.format]
        return Layout(dtype, (self.capacity, len(columns))), Layout("int32", ())

    def __str__(self) -> str:
        return f"up to {self.capacity:,} {self.format}"
