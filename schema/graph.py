"""The typed form of a `kind: graph` spec."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from .errors import Position
from .graph_inputs import FULL_SIZE, Extent
from .text import Text
from .wording import quoted

IMAGE_FORMATS = ("U1", "U8", "S16", "U16", "S32", "U32", "RGB", "RGBX", "NV12", "NV21", "IYUV", "YUV4", "UYVY", "YUYV")
RESOLUTIONS = {"VGA": (640, 480), "HD": (1280, 720), "FHD": (1920, 1080), "4K": (3840, 2160), "8K": (7680, 4320)}
# An image of four bytes a pixel then stays within the 32-bit offsets of OpenVX and Halide.
MAX_EXTENT = 16_384


def is_image_length(extent: object) -> bool:
    return type(extent) is int and 1 <= extent <= MAX_EXTENT


@dataclass(frozen=True)
class Resolution:
    width: int
    height: int

    def __post_init__(self) -> None:
        for extent in (self.width, self.height):
            if not is_image_length(extent):
                raise ValueError(f"a width or a height is a whole number from 1 to {MAX_EXTENT:,}, not {extent!r}")

    @classmethod
    def parse(cls, text: str) -> "Resolution":
        """From `FHD` or `1000x750`. Raises ValueError."""
        word = text.strip().upper()
        if word in RESOLUTIONS:
            return cls(*RESOLUTIONS[word])
        if extents := re.fullmatch(r"([0-9]{1,9}) *[X×] *([0-9]{1,9})", word):
            return cls(int(extents[1]), int(extents[2]))
        raise ValueError(f"{quoted(text)} is not a resolution: write {', '.join(RESOLUTIONS)}, or as in 1000x750")

    @property
    def name(self) -> str:
        extents = (self.width, self.height)
        return next((name for name, each in RESOLUTIONS.items() if each == extents), f"{self.width}x{self.height}")


@dataclass(frozen=True)
class InputSpec:
    name: str
    position: Position
    format: str
    file: Path | None = None
    shape: tuple[Extent, ...] = FULL_SIZE
    # The least and the greatest that a tensor or a scalar is drawn from.
    values: tuple[int, int] | None = None
    pattern: str = "noise"


@dataclass(frozen=True)
class KernelSpec:
    """A kernel that the spec defines by a formula."""

    name: str
    position: Position
    inputs: tuple[str, ...]
    output: str
    formula: Text


@dataclass(frozen=True)
class GraphSpec:
    kind: ClassVar[str] = "graph"

    path: Path | None
    name: str
    description: str
    group: str | None
    feature_set: str | None
    category: str | None
    resolutions: tuple[Resolution, ...]
    border: str
    border_value: int
    inputs: Mapping[str, InputSpec]
    kernels: Mapping[str, KernelSpec]
    graph: Text
    # Empty where the last line's value is the result.
    outputs: tuple[Text, ...]
    scenarios: tuple[str, ...]
    # Inputs and kernels whose declaration has a fault, so that using them is not reported as another.
    unreadable: frozenset[str] = frozenset()
    threshold: float | None = None
