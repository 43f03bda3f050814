"""What flows along a graph's edges. A new sort of data is one subclass of DataType."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple

from .ranges import INTEGER_LIMITS


class Layout(NamedTuple):
    """One array of a value, as callers see it."""

    dtype: str
    shape: tuple[int, ...]
    # Above 1, the last dimension holds a pixel's interleaved channels.
    channels: int = 1
    # A U1 image has a byte for each pixel, which holds 0 or 1.
    is_binary: bool = False

    @property
    def limits(self) -> tuple[int, int]:
        """Of one that holds integers."""
        return (0, 1) if self.is_binary else INTEGER_LIMITS[self.dtype]

    @property
    def extents(self) -> tuple[int, int]:
        """The height and width that steps see, whatever the rank."""
        shape = self.shape[:-1] if self.channels > 1 else self.shape
        return prod(shape[:-1]), prod(shape[-1:])


@dataclass(frozen=True)
class Region:
    """A rectangle of pixels, without its right column and bottom row."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        """`array[region.slices]`"""
        return (slice(0, 0),) * 2 if self.empty else (slice(self.top, self.bottom), slice(self.left, self.right))

    def moved(self, down: int, across: int) -> "Region":
        return Region(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def __and__(self, other: "Region") -> "Region":
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Region(left, top, min(self.right, other.right), min(self.bottom, other.bottom))


@dataclass(frozen=True)
class Border:
    mode: str = "undefined"
    value: int = 0

    @property
    def fill(self) -> int | None:
        """The pixel outside an image, or None for the nearest one inside. `undefined` may be anything, so is that."""
        return self.value if self.mode == "constant" else None


class DataType(ABC):
    """A value with one layout is passed as a bare array, and one with several as a tuple of arrays."""

    # What kernels name to accept it: an image's format, or a word such as `distribution`.
    format: str

    @property
    @abstractmethod
    def layouts(self) -> tuple[Layout, ...]: ...

    @property
    def is_tuple(self) -> bool:
        return len(self.layouts) > 1

    def split(self, data: Any) -> tuple[Any, ...]:
        return tuple(data) if self.is_tuple else (data,)

    def join(self, arrays: Any) -> Any:
        return tuple(arrays) if self.is_tuple else arrays[0]


# Each plane's dtype, channels, and the divisors of its height and width.
_LUMA = ("uint8", 1, 1, 1)
_PLANES = {
    "U1": [_LUMA],
    "U8": [_LUMA],
    "S16": [("int16", 1, 1, 1)],
    "U16": [("uint16", 1, 1, 1)],
    "S32": [("int32", 1, 1, 1)],
    "U32": [("uint32", 1, 1, 1)],
    "RGB": [("uint8", 3, 1, 1)],
    "RGBX": [("uint8", 4, 1, 1)],
    "NV12": [_LUMA, ("uint8", 2, 2, 2)],
    "NV21": [_LUMA, ("uint8", 2, 2, 2)],
    "IYUV": [_LUMA, ("uint8", 1, 2, 2), ("uint8", 1, 2, 2)],
    "YUV4": [_LUMA] * 3,
    "UYVY": [("uint8", 2, 1, 1)],
    "YUYV": [("uint8", 2, 1, 1)],
}


@dataclass(frozen=True)
class Image(DataType):
    format: str
    width: int
    height: int

    @property
    def layouts(self) -> tuple[Layout, ...]:
        is_binary = self.format == "U1"
        return tuple(
            Layout(
                dtype, (self.height // down, self.width // across, *[channels] * (channels > 1)), channels, is_binary
            )
            for dtype, channels, down, across in _PLANES[self.format]
        )

    @property
    def splits_chroma(self) -> bool:
        """Whether an odd extent would cut through pixels that share their colour."""
        if self.format in ("NV12", "NV21", "IYUV"):
            return bool(self.width % 2 or self.height % 2)
        return self.format in ("UYVY", "YUYV") and bool(self.width % 2)

    def __str__(self) -> str:
        return f"{self.format} {self.width}×{self.height}"


@dataclass(frozen=True)
class Array(DataType):
    """Numbers that are no image: a `scalar`, a `count`, a `boolean` or a `tensor`."""

    format: str
    dtype: str
    shape: tuple[int, ...] = ()
    # For a graph's input, the least and the greatest of its seeded values.
    drawn_from: tuple[int, int] | None = field(default=None, compare=False)

    @property
    def layouts(self) -> tuple[Layout, ...]:
        return (Layout(self.dtype, self.shape),)

    def __str__(self) -> str:
        return " ".join(filter(None, (self.dtype, self.format, "×".join(map(str, self.shape)))))


@dataclass(frozen=True)
class Distribution(DataType):
    """The counts of `range` levels from `offset`."""

    bins: int
    offset: int
    range: int
    format = "distribution"

    @property
    def layouts(self) -> tuple[Layout, ...]:
        return (Layout("uint32", (self.bins,)),)

    def __str__(self) -> str:
        return f"distribution (bins={self.bins}, offset={self.offset}, range={self.range})"
