"""A case that is a series: its worker finds the inputs one by one, and rivals compete on each.

Each rival has a result of its own for each input, so its failure costs the others nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ..results.model import Point, VariantRecord
from .interface import Case, Experiment, Judge, Options, Variant


@dataclass(frozen=True)
class Rival:
    name: str
    device: str
    record: VariantRecord
    # Why it is skipped, if it is.
    excuse: str | None = None
    # Whether the run asks for its results.
    wanted: bool = True
    # The others are checked against its output, so it is called first, even if it is not wanted.
    is_reference: bool = False


@runtime_checkable
class Series(Experiment, Protocol):
    def rivals(self, options: Options) -> Sequence[Rival]: ...

    def judge(self, variants: Mapping[str, VariantRecord], case: Case) -> Judge:
        """`case` is at one input. Its metrics are all named `rival.figure`."""

    def why_unchecked(self, name: str, passed: Mapping[str, VariantRecord]) -> str | None:
        """Given the rivals that did not fail on an input. None if this one's output was checked."""


@runtime_checkable
class SeriesKind(Protocol):
    def seek(self, case: Case, index: int) -> Point | None:
        """In a worker, after `start`: make this input, for `build` to use. None past the last."""


@runtime_checkable
class Foreign(Variant, Protocol):
    """A variant that runs users' code, which may fail to load, or change its inputs."""

    # Stands for the outputs that need no second check on this input, in this worker or another.
    accepted: set[str]

    def load(self) -> None:
        """Untimed, before the first call."""

    def check_again(self) -> None:
        """Asked after each sample, as users' code may keep state. Raises CaseFailure if a later output is wrong."""

    def begins_to_change_inputs(self) -> bool:
        """Asked after each sample. Once it has, every `prepare` gives a call that is good for one use."""
