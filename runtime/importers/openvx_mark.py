"""openvx-mark's JSON. It keeps statistics and no samples, so its results have only metrics."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from specc.schema import GraphSpec
from specc.schema.graph import is_image_length

from ..experiments.graph.scores import INGREDIENTS
from ..records import from_json
from ..results.model import About, Key, Machine, Metric, Point, Provenance, Result, Settings
from .source import Source, checked_time, path_part, shipped_specs, timestamp

TOOL = "openvx-mark"
_SCENARIOS = {
    "framework_dividend": "graph_dividend",
    "framework_compile": "verify_chain",
    "framework_parallel": "parallel_branches",
    "framework_async": "async_streaming",
}
# The two halves of one scenario.
_JOINED = dict.fromkeys(("Async_Single_Box3x3_x4", "Async_Concurrent_Box3x3_x2"), "Async_Box3x3_x4")
_UNITS = {"x": "×", "count": ""}


@dataclass(frozen=True)
class _Clock:
    median_ms: float
    cv_percent: float


@dataclass(frozen=True)
class _Entry:
    name: str
    category: str
    feature_set: str
    mode: str
    width: int
    height: int
    supported: bool
    verified: bool
    skip_reason: str = ""
    megapixels_per_sec: float = 0
    stability_warning: bool = False
    wall_clock: _Clock | None = None
    framework_metrics: list[Metric] = field(default_factory=list)


@dataclass(frozen=True)
class _System:
    hostname: str
    os_name: str
    os_version: str
    cpu_model: str
    cpu_cores: int
    ram_gb: float
    timestamp: str


@dataclass(frozen=True)
class _Library:
    implementation: str


@dataclass(frozen=True)
class _Report:
    system: _System
    openvx: _Library
    results: list[dict[str, Any]]


def read(source: Source, document: object) -> list[Result]:
    report = from_json(_Report, document)
    system, library = report.system, report.openvx.implementation.strip()
    memory = round(system.ram_gb * 2**30)
    machine = Machine(
        system.hostname, f"{system.os_name} {system.os_version}", system.cpu_model, system.cpu_cores, memory
    )
    provenance = Provenance(machine=machine, versions={"openvx": library})
    created = timestamp(system.timestamp, "system.timestamp")
    ids = {spec.name: spec_id for spec_id, spec in shipped_specs("openvx").items() if isinstance(spec, GraphSpec)}

    cases = defaultdict(list)
    for index, written in enumerate(report.results):
        entry = _checked(from_json(_Entry, written, f"results[{index}]"), f"results[{index}]")
        cases[_JOINED.get(entry.name, entry.name), entry.mode, entry.width, entry.height].append(entry)
    results = []
    for (name, mode, _, _), entries in cases.items():
        if len({entry.name for entry in entries}) < len(entries):
            raise ValueError(f"it holds {name} twice at {entries[0].width}x{entries[0].height}")
        fields = _measured(entries)
        settings = Settings("graph" if mode == "framework" else mode, "cpu", 0, None, "warm", library)
        point = _point(entries[0], fields.get("metrics", []))
        key = Key(ids.get(name, f"{TOOL}/{path_part(name)}"), "graph", "openvx", point, settings)
        about = About(name, group=entries[0].category, feature_set=entries[0].feature_set, category=entries[0].category)
        results.append(source.result(TOOL, key, created, about=about, provenance=provenance, **fields))
    return results


def _checked(entry: _Entry, place: str) -> _Entry:
    if not (is_image_length(entry.width) and is_image_length(entry.height)):
        raise ValueError(f"{place} has an image of {entry.width}x{entry.height}")
    if entry.supported and entry.verified and entry.mode != "framework":
        if entry.wall_clock is None or entry.megapixels_per_sec < 0:
            raise ValueError(f"{place} ran, but has no wall_clock or a negative megapixels_per_sec")
        # A time too short for its four decimals is written as 0.
        if entry.wall_clock.median_ms:
            checked_time(entry.wall_clock.median_ms / 1e3, f"{place}.wall_clock.median_ms")
    return entry


def _point(entry: _Entry, metrics: Sequence[Metric]) -> Point:
    scenario = _SCENARIOS.get(entry.category, entry.category) if entry.mode == "framework" else "throughput"
    point: Point = {"scenario": scenario}
    if depths := [int(match[1]) for each in metrics if (match := re.fullmatch(r"n([0-9]+)_verify_ms", each.name))]:
        point["depths"] = ",".join(map(str, sorted(depths)))
    return point | {"width": entry.width, "height": entry.height}


def _measured(entries: Sequence[_Entry]) -> dict[str, Any]:
    ran = [entry for entry in entries if entry.supported and entry.verified]
    reasons = "; ".join(entry.skip_reason for entry in entries if entry not in ran) or None
    if not ran:
        is_wrong = "output verification" in entries[0].skip_reason
        return {"status": "wrong" if is_wrong else "error" if entries[0].supported else "skipped", "message": reasons}
    unstable = ["openvx-mark found its timing unstable"] if any(entry.stability_warning for entry in ran) else []
    metrics = [metric for entry in ran for metric in _metrics(entry)]
    return {"status": "ok", "message": reasons or next(iter(unstable), None), "metrics": metrics}


def _metrics(entry: _Entry) -> list[Metric]:
    """openvx-mark writes 0 for a rate or a ratio that it could not measure, and scores none of those."""
    if entry.mode == "framework" or entry.wall_clock is None:
        return [
            replace(metric, unit=_UNITS.get(metric.unit, metric.unit))
            for metric in entry.framework_metrics
            if metric.value > 0 or metric.name not in INGREDIENTS["framework_score"]
        ]
    metrics = [
        Metric("megapixels_per_sec", entry.megapixels_per_sec, "MP/s", True),
        Metric("graph_ms", entry.wall_clock.median_ms, "ms", False),
        Metric("positive.time", entry.wall_clock.median_ms / 1e3, "s", False),
    ]
    return [*(each for each in metrics if each.value), Metric("cv_percent", entry.wall_clock.cv_percent, "%", False)]
