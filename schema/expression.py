"""The typed form of a `kind: expression` spec."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .errors import Position
from .text import Text

OPTIMIZATIONS = ("structure", "cse", "chain", "rewrite", "motion", "solve")


@dataclass(frozen=True)
class DataFile:
    """A `.npy` file, as its header describes it."""

    path: Path
    shape: tuple[int, ...]
    position: Position


@dataclass(frozen=True)
class OperandSpec:
    name: str
    position: Position
    # Each dimension as typed: `300`, `n` or `n - 1`. None where the file alone gives the shape.
    dimensions: tuple[Text, ...] | None
    properties: tuple[Text, ...] = ()
    file: DataFile | None = None
    value: float | None = None


@dataclass(frozen=True)
class ExpressionSpec:
    path: Path | None
    name: str
    description: str
    group: str | None
    dtype: str
    # More than one value is a sweep.
    sizes: Mapping[str, tuple[int, ...]]
    operands: Mapping[str, OperandSpec]
    expression: Text
    # Empty where the last line's value is the result.
    outputs: tuple[Text, ...]
    optimize: frozenset[str]
    reference: Literal["blas", "framework"]
    positive: Text | None
    negative: Text | None
    tolerance: float | None
    interfaces: tuple[str, ...]
    # Operands and sizes whose declaration has a fault, so that using them is not reported as another.
    unreadable: frozenset[str] = frozenset()
    threshold: float | None = None
