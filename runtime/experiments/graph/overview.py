"""What spans a run's throughput cases, besides its scores: scaling between resolutions, and coverage."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...results.model import Result, Settings
from .scenarios.base import megapixels, resolution_name
from .scenarios.throughput import THROUGHPUT
from .scores import RATE, case_name


@dataclass(frozen=True)
class Scaling:
    spec: str
    framework: str
    settings: Settings
    smallest: str
    largest: str
    # MP/s at the largest resolution over MP/s at the smallest: 1 if time grows as the pixels do.
    scaling_efficiency: float


@dataclass(frozen=True)
class Coverage:
    framework: str
    settings: Settings
    # None for the specs that are in no Vision Score.
    feature_set: str | None
    ran: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    # By an error, a crash or a timeout.
    failed: list[str] = field(default_factory=list)


def throughput_results(results: Iterable[Result]) -> Iterator[Result]:
    return (each for each in results if each.kind == "graph" and each.case.get("scenario") == THROUGHPUT.name)


def scaling(results: Iterable[Result]) -> list[Scaling]:
    series = defaultdict(list)
    for result in throughput_results(results):
        if rate := result.metric(RATE):
            point = megapixels(result.case), resolution_name(result.case), rate
            series[result.spec, result.framework, result.settings].append(point)
    return [
        Scaling(*key, smallest, largest, high / low)
        for key, points in series.items()
        for (fewest, smallest, low), (most, largest, high) in [(min(points), max(points))]
        if fewest < most
    ]


def coverage(results: Iterable[Result]) -> list[Coverage]:
    rows: dict[tuple[str, Settings, str | None], Coverage] = {}
    for result in throughput_results(results):
        key = result.framework, result.settings, result.about.feature_set
        row = rows.setdefault(key, Coverage(*key))
        cases = {"ok": row.ran, "skipped": row.skipped, "wrong": row.wrong}.get(result.status, row.failed)
        cases.append(case_name(result))
    return list(rows.values())
