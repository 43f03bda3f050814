"""A pyramid: one image at several sizes."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

from .datatypes import DataType, Image, Layout

SCALES = {"half": 0.5, "orb": 0.8408964}


@dataclass(frozen=True)
class Pyramid(DataType):
    """Its value is a tuple of levels, largest first, even if there is only one."""

    format: ClassVar[str] = "pyramid"  # type: ignore[misc]
    # The format of each level.
    pixels: str
    width: int
    height: int
    levels: int
    scale: float = SCALES["half"]
    # For an input, the least and the greatest of its seeded pixels.
    drawn_from: tuple[int, int] | None = field(default=None, compare=False)

    def level(self, index: int) -> Image:
        # Four ORB levels halve the size exactly.
        factor = 2 ** -(index if self.scale == SCALES["half"] else index / 4)
        return Image(self.pixels, math.ceil(self.width * factor), math.ceil(self.height * factor))

    @property
    def layouts(self) -> tuple[Layout, ...]:
        return tuple(self.level(index).layouts[0] for index in range(self.levels))

    @property
    def is_tuple(self) -> bool:
        return True

    def __str__(self) -> str:
        return f"{self.levels}-level pyramid of {self.level(0)}"
