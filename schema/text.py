"""A string from a spec that knows where its characters stand in the file."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .errors import Fault, Position


@dataclass(frozen=True)
class Text:
    value: str
    locate: Callable[[int], Position] = field(compare=False, repr=False)

    def fault(self, offset: int, message: str, help: str | None = None) -> Fault:
        """A fault at `value[offset]`."""
        return Fault(self.locate(offset), message, help)
