"""Workers that take turns round by round, so that whatever drifts on the machine meets them all alike."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from .tally import Turn

Product = TypeVar("Product")


def interleave(sides: Sequence[Iterator[Turn | Product]]) -> Iterator[Product]:
    """A side yields the turn that it wants next, and the one that is furthest behind goes on."""
    waiting: dict[int, Turn] = dict.fromkeys(range(len(sides)), ())

    def precedence(index: int) -> tuple[Turn, int]:
        # AB BA, so that no side is always the later one.
        return waiting[index], -index if sum(waiting[index]) % 2 else index

    while waiting:
        index = min(waiting, key=precedence)
        for event in sides[index]:
            if isinstance(event, tuple):
                waiting[index] = event
                break
            yield event
        else:
            del waiting[index]
