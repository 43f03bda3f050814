"""Which results a report shows, and the earlier ones behind each."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..results.model import Machine, Result
from ..units import format_point
from .chart import AXIS, frame, marker_of, plotly_text
from .summary import full_title, grouped, spec_version


@dataclass(frozen=True)
class Entry:
    result: Result
    # What differs from the result before it, besides the time.
    changes: str

    @property
    def seconds(self) -> float | None:
        return self.result.metric("time") or self.result.metric("positive.time")


@dataclass(frozen=True)
class History:
    """Of one case on one machine."""

    machine: Machine | None
    case: str
    # By framework and settings, oldest first.
    series: dict[str, list[Entry]]

    def figure(self) -> dict[str, Any] | None:
        traces = [trace for index, title in enumerate(self.series) for trace in self._traces(index, title)]
        layout = frame(300 + 20 * len(self.series), "The median time of a call")
        layout["xaxis"] = {**AXIS, "type": "date"}
        layout["yaxis"] = {**AXIS, "tickformat": ".3~s", "ticksuffix": "s", "rangemode": "tozero"}
        return {"data": traces, "layout": layout} if traces else None

    def _traces(self, index: int, title: str) -> Iterator[dict[str, Any]]:
        """No line joins two versions of the spec."""
        timed = [(entry.result, seconds) for entry in self.series[title] if (seconds := entry.seconds)]
        for place, points in enumerate(grouped(timed, lambda point: spec_version(point[0])).values()):
            yield {
                "name": plotly_text(title),
                "legendgroup": str(index),
                "showlegend": place == 0,
                "x": [result.created for result, _ in points],
                "y": [seconds for _, seconds in points],
                "mode": "lines+markers",
                "marker": marker_of(index),
            }


def shown_results(results: Sequence[Result]) -> list[Result]:
    """The newest result of each key on each machine. Both lists are oldest first."""
    newest: dict[Hashable, Result] = {}
    for result in results:
        earlier = newest.setdefault(key := _series(result), result)
        # A run without `-r gpu` says nothing new of what needs one.
        if not (
            result.status == "skipped" and earlier.status == "ok" and spec_version(earlier) == spec_version(result)
        ):
            newest[key] = result
    latest = {(result.spec, result.provenance.machine): result for result in results}

    def is_overruled(result: Result) -> bool:
        # It failed before it had a case, and a later run got further.
        later = latest[result.spec, result.provenance.machine]
        return not result.case and result.status != "ok" and later.run != result.run and bool(later.case)

    shown = {id(result) for result in newest.values() if not is_overruled(result)}
    return [result for result in results if id(result) in shown]


def histories(results: Sequence[Result]) -> list[History]:
    """Of one spec's results, oldest first: the cases that were measured more than once."""
    repeated = [series for series in grouped(results, _series).values() if len(series) > 1]
    cases = grouped(repeated, lambda series: (series[0].provenance.machine, format_point(series[0].case)))
    return [
        History(machine, case, {full_title(series[0]): _entries(series) for series in own})
        for (machine, case), own in cases.items()
    ]


def _series(result: Result) -> Hashable:
    return result.spec, result.framework, repr(sorted(result.case.items())), result.settings, result.provenance.machine


def _entries(series: Sequence[Result]) -> list[Entry]:
    return [Entry(series[0], ""), *(Entry(after, _changes(before, after)) for before, after in pairwise(series))]


def _changes(before: Result, after: Result) -> str:
    old, new = before.provenance.versions, after.provenance.versions
    changes = [f"{name} {old[name]} → {new[name]}" for name in new if old.get(name, new[name]) != new[name]]
    if spec_version(before) != spec_version(after):
        changes.insert(0, "the spec")
    if before.provenance.environment != after.provenance.environment:
        changes.append("environment variables")
    return ", ".join(changes)
