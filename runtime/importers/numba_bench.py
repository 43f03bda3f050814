"""numba_bench's results.json. It keeps only the best of three timings, which becomes a result's one sample."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..experiments.benchmark.scoring import SpeedupJudge
from ..measure.metrics import variant_metrics
from ..records import from_json
from ..results.model import About, Key, Point, Result, Settings, VariantRecord, own_metrics
from .source import Source, checked_time, path_part, timestamp

TOOL = "numba_bench"


@dataclass(frozen=True)
class _Implementation:
    name: str
    description: str | None = None
    source: str = ""


@dataclass(frozen=True)
class _Curve:
    x: list[int | float | str]
    times: list[float]


@dataclass(frozen=True)
class _Report:
    name: str
    baseline: str
    implementations: list[_Implementation]
    results: list[dict[str, Any]]
    description: str | None = None
    xlabel: str | None = None
    created: str | None = None


def read(source: Source, document: object) -> list[Result]:
    report = from_json(_Report, document)
    about = About(report.name, report.description or "", xlabel=report.xlabel, baseline=report.baseline)
    spec, created = _spec_id(source, report.name), timestamp(report.created, "created")
    records = {
        each.name: VariantRecord(source=each.source, description=each.description or "")
        for each in report.implementations
    }
    if report.baseline not in records:
        raise ValueError(f"the baseline {report.baseline!r:.60} is none of its implementations")
    results = []
    for point, times in _inputs(report):
        speedups = SpeedupJudge(report.baseline, point).assess([times], fixed_count=True).metrics
        for name, seconds in times.items():
            if (record := records.get(name)) is None:
                raise ValueError(f"it has times of {name!r:.60}, which is none of its implementations")
            result = source.result(
                TOOL,
                Key(spec, "benchmark", name, point, Settings(None, "cpu", 0, None, "warm", None)),
                created,
                status="ok",
                about=about,
                samples={name: [seconds]},
                metrics=own_metrics(name, [*variant_metrics(name, record, [seconds]), *speedups]),
                variants={name: record},
            )
            results.append(result)
    return results


def _inputs(report: _Report) -> Iterator[tuple[Point, dict[str, float]]]:
    """Each input, with the time of each implementation that has one for it."""
    for index, curves in enumerate(report.results):
        labels = curves.get("category") or []
        category = list(map(str, labels if isinstance(labels, list) else [labels]))
        times: dict[tuple[int | float | str, int], dict[str, float]] = {}
        for name in (name for name in curves if name != "category"):
            place = f"results[{index}].{name}"
            curve = from_json(_Curve, curves[name], place)
            if len(curve.x) != len(curve.times):
                raise ValueError(f"{place} has {len(curve.x)} values of x, and {len(curve.times)} times")
            seen: Counter[object] = Counter()
            for x, seconds in zip(curve.x, curve.times, strict=True):
                seen[x] += 1
                times.setdefault((x, seen[x]), {})[name] = checked_time(seconds, f"{place} at x={x}")
        for (x, repeat), own in times.items():
            point: Point = {"category": category, "x": x}
            yield point | ({"repeat": repeat} if repeat > 1 else {}), own


def _spec_id(source: Source, name: str) -> str:
    """numba_bench's output folder mirrors the benchmarks' folders, and those are specc's ids."""
    if source.root is None:
        return f"{TOOL}/{path_part(name)}"
    folder, root = source.path.resolve().parent, source.root.resolve()
    if root not in folder.parents:
        raise ValueError(f"it is not in a folder under --root {source.root}")
    return folder.relative_to(root).as_posix()
