"""Format 1 of a stored result. Later releases must open it: add fields with defaults, and change none."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..errors import Status

FORMAT = 1

Verdict = Literal["pass", "inconclusive", "fail"]
Point = dict[str, int | float | str | list[str]]


@dataclass(frozen=True)
class Settings:
    mode: str | None
    device: str
    # 0 where an imported file does not say.
    threads: int
    dtype: str | None
    cache: str
    label: str | None


@dataclass(frozen=True)
class Key:
    """What identifies a measurement, for skipping, rendering and comparing."""

    spec: str
    kind: str
    framework: str
    case: Point
    settings: Settings

    def identity(self) -> str:
        return json.dumps([self.spec, self.framework, self.case, vars(self.settings)], sort_keys=True)

    def key_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Key.__annotations__}


@dataclass(frozen=True)
class Metric:
    """A figure of the whole case, or of one variant when named `variant.figure`."""

    name: str
    value: float
    unit: str
    higher_is_better: bool


def own_metrics(variant: str, metrics: Iterable[Metric]) -> list[Metric]:
    """Those of one variant, named as in a result that it has to itself."""
    return [
        replace(metric, name=figure)
        for metric in metrics
        for owner, _, figure in [metric.name.rpartition(".")]
        if owner == variant
    ]


@dataclass(frozen=True)
class Score:
    name: str
    framework: str
    value: float
    settings: Settings
    # What went into it, where that is not every `ok` result with these settings.
    covers: list[str] = field(default_factory=list)
    host: str | None = None


@dataclass(frozen=True)
class About:
    """What a report needs to know of a spec that may be gone by then."""

    name: str
    description: str = ""
    group: str | None = None
    text: str = ""
    # Of a function benchmark.
    xlabel: str | None = None
    baseline: str | None = None
    # The slowdown that counts as a regression, as a fraction, where the spec sets its own.
    threshold: float | None = None
    # Of a graph that counts towards a Vision Score.
    feature_set: str | None = None
    category: str | None = None


@dataclass
class VariantRecord:
    """What a variant is, and what was measured of it besides its samples."""

    source: str = ""
    framework: str | None = None
    mode: str | None = None
    compiled: bool = False
    flops: float | None = None
    kernels: list[str] = field(default_factory=list)
    # Its fast plan's tests failed on these operands, so the FLOPs and kernels are those of its fallback.
    fell_back: bool = False
    # Both relative to the norm of the true result. A graph's error is its largest difference, in levels.
    error: float | None = None
    tolerance: float | None = None
    first_call: float | None = None
    calls_per_sample: int | None = None
    peak_memory: int | None = None
    # Of a function benchmark's implementation. It is checked by `validator` or `baseline`, in part, or not at all.
    description: str = ""
    checked_by: str | None = None
    changes_inputs: bool = False
    # In some worker its threads mostly had to wait for a core, which makes a time steady and too long.
    crowded: bool = False
    # How long they waited, together, as a share of a sample in the worst such worker.
    waited: float | None = None
    caveats: list[str] = field(default_factory=list)
    # Phase times in seconds and counters, one value for each sample.
    readings: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Machine:
    host: str
    system: str
    processor: str
    cores: int
    memory: int


@dataclass(frozen=True)
class Provenance:
    machine: Machine | None = None
    versions: dict[str, str] = field(default_factory=dict)
    threads_in_effect: dict[str, int] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    commit: str | None = None
    seed: int | None = None
    repeats: int | None = None
    # Other programs were using the machine's processors.
    busy: bool = False
    # The spec's file or folder, from the root.
    place: str | None = None
    # Of the spec and its files.
    digest: str | None = None
    # Results with the same schedule took turns, worker by worker.
    schedule: str | None = None
    # The place of its interpreter or library among those of an interleaved run, from 0.
    side: int | None = None
    # The id of a cluster's job.
    job: str | None = None


@dataclass(frozen=True)
class Result(Key):
    run: str
    created: str
    fingerprint: str
    status: Status
    about: About
    message: str | None = None
    # False where there was nothing to check an `ok` output against.
    checked: bool = True
    verdict: Verdict | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    # Sentences for people, such as those of `--diagnose`.
    findings: list[str] = field(default_factory=list)
    samples: dict[str, list[float]] = field(default_factory=dict)
    # The variants of each round in the order of their turns, which pairs the samples.
    rounds: list[list[str]] = field(default_factory=list)
    metrics: list[Metric] = field(default_factory=list)
    variants: dict[str, VariantRecord] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)
    # The worker that took each sample, from 0. Empty means that one took them all.
    workers: dict[str, list[int]] = field(default_factory=dict)
    # The tool that measured it, where that is not specc.
    imported: str | None = None
    # Of a cluster. The machine's host is then the cluster and partition, which equal nodes share.
    node: str | None = None

    def metric(self, name: str) -> float | None:
        return next((metric.value for metric in self.metrics if metric.name == name), None)
