"""The keyword arguments of kernels. A new sort is one subclass of Parameter."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from .terms import float32

REQUIRED: Any = object()


@dataclass(frozen=True)
class Parameter(ABC):
    # None leaves the choice to the kernel's definition.
    default: Any = field(default=REQUIRED, kw_only=True)

    @property
    @abstractmethod
    def wanted(self) -> str:
        """Completes "it must be …"."""

    @abstractmethod
    def accept(self, value: object) -> Any:
        """The value in standard form, which is hashable; or None if it will not do."""

    def usage(self, name: str) -> str:
        shown = f'"{self.default}"' if isinstance(self.default, str) else self.default
        return f"{name}=…" if self.default is REQUIRED else f"{name}={shown}"


@dataclass(frozen=True)
class Choice(Parameter):
    words: Collection[str]

    @property
    def wanted(self) -> str:
        return " or ".join(f'"{word}"' for word in self.words)

    def accept(self, value: object) -> str | None:
        return next((word for word in self.words if isinstance(value, str) and word.lower() == value.lower()), None)


@dataclass(frozen=True)
class Integer(Parameter):
    least: int
    most: int

    @property
    def wanted(self) -> str:
        return f"a whole number from {self.least} to {self.most}"

    def accept(self, value: object) -> int | None:
        return value if type(value) is int and self.least <= value <= self.most else None


@dataclass(frozen=True)
class Real(Parameter):
    """A `vx_float32`."""

    least: float
    most: float

    @property
    def wanted(self) -> str:
        return f"a number from {self.least} to {self.most}"

    def accept(self, value: object) -> float | None:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return None
        return float32(value) if self.least <= value <= self.most else None


@dataclass(frozen=True)
class Flag(Parameter):
    @property
    def wanted(self) -> str:
        return "True or False"

    def accept(self, value: object) -> bool | None:
        return value if isinstance(value, bool) else None


@dataclass(frozen=True)
class OneOf(Parameter):
    numbers: Collection[int]

    @property
    def wanted(self) -> str:
        return " or ".join(map(str, self.numbers))

    def accept(self, value: object) -> int | None:
        return value if type(value) is int and value in self.numbers else None
