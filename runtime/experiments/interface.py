"""What every kind of spec turns into. Timing, isolation and storage know nothing else about a kind.

The runner holds an Experiment and never touches an array. A worker rebuilds each Case as its Variants.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ..results.model import About, Key, Metric, Result, VariantRecord, Verdict

# Seconds a call, by variant, in the order of their turns.
Round = Mapping[str, float]


@dataclass(frozen=True)
class Options:
    """What a run asks for. Anything left empty is the kind's or the spec's to choose."""

    frameworks: Sequence[tuple[str, str | None]] = ()
    mode: str | None = None
    device: str | None = None
    dtype: str | None = None
    threads: Sequence[int] = ()
    sizes: Mapping[str, Sequence[int]] = field(default_factory=dict)
    repeats: int | None = None
    seed: int = 0
    cache: str = "warm"
    label: str | None = None
    timeout: float = 600.0
    diagnose: bool = False


@dataclass(frozen=True)
class Case(Key):
    """All that a worker needs to rebuild one case."""

    path: str
    # Of the spec and its files when the run began.
    digest: str
    seed: int
    diagnose: bool = False


@dataclass(frozen=True)
class Assessment:
    metrics: list[Metric]
    verdict: Verdict | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    message: str | None = None
    findings: list[str] = field(default_factory=list)


class Judge(Protocol):
    """Reads the samples of one case."""

    def in_doubt(self, rounds: Sequence[Round]) -> Collection[str]:
        """The variants that the next round should time: none once the answer is settled."""

    def assess(self, rounds: Sequence[Round], fixed_count: bool) -> Assessment: ...


class Experiment(Protocol):
    """One spec, as the runner sees it."""

    about: About

    def cases(self, options: Options) -> list[Case]:
        """Raises SpecError or BadCall if the options do not suit the spec."""

    def environment(self, case: Case) -> Mapping[str, str]:
        """The variables that the case's worker must start with."""

    def judge(self, variants: Mapping[str, VariantRecord]) -> Judge: ...


@dataclass(frozen=True)
class Accuracy:
    error: float
    tolerance: float


class Variant(Protocol):
    record: VariantRecord
    # Whether it takes its memory from the process as it goes, and not from a pool or a GPU.
    memory_is_visible: bool
    # Otherwise, what its framework reports for one call, if it does.
    memory_meter: Callable[[Callable[[], object]], int] | None

    def prepare(self) -> Callable[[], object]:
        """Untimed, before every sample. Returns the timed call, which waits for its device."""

    def finish(self, output: object) -> Accuracy:
        """Untimed, after the first call. Raises CaseFailure if its output is wrong."""


@dataclass(frozen=True)
class Platform:
    """What a worker loaded for a case."""

    versions: dict[str, str] = field(default_factory=dict)
    threads_in_effect: dict[str, int] = field(default_factory=dict)


class Kind(Protocol):
    """The package of one kind of spec."""

    def start(self, case: Case) -> Platform:
        """In a worker: load what the case runs on."""

    def build(self, case: Case) -> Mapping[str, Variant]:
        """In a worker, after `start`: make the case's inputs and its variants."""

    def suite_scores(self, results: Sequence[Result]) -> dict[str, float]:
        """The scores of results that are `ok` and share a framework and settings."""
