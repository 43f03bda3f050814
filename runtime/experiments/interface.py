"""What every kind of spec turns into. Timing, isolation and storage know nothing else about a kind.

The runner holds an Experiment and never touches an array. A worker rebuilds each Case as its Variants.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from specc.schema import Resolution, Spec, SpecFile

from ..errors import BadCall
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
    workers: int | None = None
    pythons: Sequence[str] = ()
    seed: int = 0
    cache: str = "warm"
    label: str | None = None
    timeout: float = 600.0
    resources: Sequence[str] = ()
    implementations: Sequence[str] = ()
    resolutions: Sequence[Resolution] = ()
    openvx_libraries: Sequence[Path] = ()
    chain_depths: Sequence[int] = ()
    feature_sets: Sequence[str] = ()
    categories: Sequence[str] = ()
    kernels: Sequence[str] = ()
    iterations: int | None = None
    warmup: int | None = None
    width: int | None = None
    height: int | None = None
    verify_only: bool = False
    diagnose: bool = False


def require_known_sizes(asked: Iterable[str], known: Collection[str]) -> None:
    for name in asked:
        if name not in known:
            others = f"the sizes are {', '.join(sorted(known))}" if known else "none has `sizes`"
            raise BadCall(f"--size {name} affects no spec here: {others}")


@dataclass(frozen=True)
class Case(Key):
    """All that a worker needs to rebuild one case."""

    path: str
    # Of the spec and its files when the run began.
    digest: str
    seed: int
    diagnose: bool = False
    # What else its own kind needs to know, as JSON.
    details: dict[str, Any] = field(default_factory=dict)
    # The interpreter of its workers, where that is not the runner's.
    python: str | None = None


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


class Explanation(Protocol):
    def as_json(self) -> Mapping[str, Any]: ...

    def as_text(self) -> str: ...


class Experiment(Protocol):
    """One spec, as the runner sees it."""

    kind: str
    about: About

    @property
    def spec(self) -> Spec: ...

    def summary(self) -> str:
        """One line for `specc list`."""

    def explain(self, options: Options) -> Explanation:
        """For `specc explain`. Raises BadCall where there is nothing to explain."""

    def cases(self, options: Options) -> list[Case]:
        """Raises SpecError or BadCall if the options do not suit the spec."""

    def environment(self, case: Case) -> Mapping[str, str]:
        """The variables that the case's worker must start with."""

    def judge(self, variants: Mapping[str, VariantRecord], case: Case) -> Judge: ...


@dataclass(frozen=True)
class Accuracy:
    error: float
    # None where it differs from value to value.
    tolerance: float | None


class Variant(Protocol):
    record: VariantRecord
    # Whether it takes its memory from the process as it goes, and not from a pool or a GPU.
    memory_is_visible: bool
    # Otherwise, what its framework reports for one call, if it does.
    memory_meter: Callable[[Callable[[], object]], int] | None

    def prepare(self) -> Callable[[], object]:
        """Untimed, before every sample. Returns the timed call, which waits for its device."""

    def finish(self, output: object) -> Accuracy | None:
        """Untimed, after the first call. Raises CaseFailure if its output is wrong."""


@runtime_checkable
class Instrumented(Variant, Protocol):
    """A variant that reports phase times and counters besides its samples."""

    # Whether each `prepare` is good for one call, and each sample is to be one call.
    single_use: bool

    def after_sample(self) -> Mapping[str, float]:
        """Untimed. Its figures are kept in the record's `readings`."""


@dataclass(frozen=True)
class Platform:
    """What a worker loaded for a case."""

    versions: dict[str, str] = field(default_factory=dict)
    threads_in_effect: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Listing:
    """A table for `specc list`."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


class Kind(Protocol):
    """The package of one kind of spec. Importing it loads no array library."""

    # The fields of Options that it obeys, of those that not every kind does.
    # One that is given, and that no kind in the run obeys, is an error.
    FLAGS: frozenset[str]

    def load(self, file: SpecFile, spec: Any) -> Experiment:
        """The spec is of this kind, and has been checked."""

    def listings(self) -> Sequence[Listing]:
        """What it offers besides specs, such as scenarios and kernels."""

    def start(self, case: Case) -> Platform:
        """In a worker: load what the case runs on."""

    def build(self, case: Case) -> Mapping[str, Variant]:
        """In a worker, after `start`: make the case's inputs and its variants."""

    def suite_scores(self, results: Sequence[Result]) -> dict[str, float]:
        """The scores of results that are `ok` and share a framework and settings."""


@runtime_checkable
class SelectiveScorer(Protocol):
    """A kind whose scores draw on only some of a suite's results."""

    def score_coverage(self, results: Sequence[Result], score: str) -> list[str]: ...
