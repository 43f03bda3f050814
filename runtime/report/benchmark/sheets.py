"""One benchmark's results, arranged by category, input and implementation."""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean, median

from ...experiments.benchmark.scoring import median_interval
from ...results.model import About, Result, VariantRecord
from ...units import format_point
from ..concerns import flags
from ..summary import EARLIER_VERSION, by_age, grouped, outcome, setting_phrases


@dataclass(frozen=True)
class Figure:
    value: float
    # The ends of its confidence interval.
    low: float
    high: float

    def __truediv__(self, other: "Figure") -> "Figure":
        return Figure(self.value / other.value, self.low / other.high, self.high / other.low)


def exactly(value: float) -> Figure:
    return Figure(value, value, value)


@dataclass(frozen=True)
class Cell:
    result: Result
    time: Figure | None
    speedup: Figure | None

    @property
    def is_baseline(self) -> bool:
        return self.result.framework == self.result.about.baseline

    @property
    def doubt(self) -> str:
        return "" if self.result.checked else "unchecked"


@dataclass(frozen=True)
class Row:
    x: int | float | str
    label: str
    cells: dict[str, Cell]


@dataclass(frozen=True)
class Category:
    labels: list[str]
    rows: list[Row]

    @property
    def title(self) -> str:
        return ", ".join(self.labels)


class Sheet:
    """Results with one fingerprint and the same settings, which alone may share a figure."""

    def __init__(self, results: Sequence[Result], is_outdated: bool) -> None:
        self.results = results
        self.newest = max(results, key=lambda result: result.created)
        self.about: About = self.newest.about
        # Each implementation has a device of its own.
        self.caption = ", ".join([*[EARLIER_VERSION] * is_outdated, *setting_phrases(self.newest)[1:]])
        self._by_name = grouped(results, lambda result: result.framework)
        self.names = list(self._by_name)
        self.skipped = {
            name: own[-1].message for name, own in self._by_name.items() if all(r.status == "skipped" for r in own)
        }
        with_input = [result for result in results if "x" in result.case]
        self.categories = [
            Category(list(labels), [_row(own) for own in grouped(members, _input).values()])
            for labels, members in grouped(with_input, _category).items()
        ]

    def record(self, name: str) -> VariantRecord:
        return self._by_name[name][-1].variants.get(name, VariantRecord())

    def remarks(self, name: str) -> list[str]:
        own = [result for result in self._by_name[name] if result.status == "ok"]
        remarks = [
            f"{message} ({'; '.join(format_point(result.case) for result in same)})" if same != own else message
            for message, same in grouped(own, lambda result: result.message).items()
            if message
        ]
        if any(record.changes_inputs for result in own for record in result.variants.values()):
            remarks.append("it changes its input, so each call got a fresh copy outside the timer")
        return remarks

    def troubles(self, name: str) -> Counter[str]:
        words = (word for result in self._by_name[name] for word in (outcome(result), *flags(result)))
        return Counter(word for word in words if word != "ok")

    def mean_speedup(self, name: str) -> float | None:
        speedups = self._speedups(name)
        return geometric_mean(speedups) if speedups else None

    def shortfall(self, name: str) -> str:
        """Means over different inputs cannot be set against each other."""
        covered, inputs = len(self._speedups(name)), sum(len(category.rows) for category in self.categories)
        return f"on {covered} of {inputs} inputs" if 0 < covered < inputs else ""

    def _speedups(self, name: str) -> list[float]:
        """As in the scores, an unchecked time counts in no mean."""
        cells = (row.cells.get(name) for category in self.categories for row in category.rows)
        return [cell.speedup.value for cell in cells if cell and cell.speedup and cell.result.checked]


def sheets(results: Sequence[Result]) -> list[Sheet]:
    """Of one spec's results, each key once. The newest comes first."""

    def conditions(result: Result) -> Hashable:
        return (
            result.fingerprint,
            result.provenance.machine,
            result.provenance.seed,
            replace(result.settings, device=""),
        )

    found = [Sheet(own, age > 0) for age, same in by_age(results).items() for own in grouped(same, conditions).values()]
    return sorted(found, key=lambda sheet: sheet.newest.created, reverse=True)


def format_speedup(speedup: float) -> str:
    return f"{speedup:,.0f}×" if speedup >= 100 else f"{speedup:#.3g}".rstrip(".") + "×"


def _category(result: Result) -> tuple[str, ...]:
    labels = result.case.get("category")
    return tuple(labels) if isinstance(labels, list) else ()


def _input(result: Result) -> str:
    return json.dumps([result.case["x"], result.case.get("repeat")])


def _row(results: Sequence[Result]) -> Row:
    times = {result.framework: _time(result) for result in results}
    baseline = results[0].about.baseline or ""
    cells = {}
    for result in results:
        name, speedup = result.framework, None
        if (own := times[name]) and (base := times.get(baseline)):
            speedup = exactly(1.0) if name == baseline else base / own
        cells[name] = Cell(result, own, speedup)
    x, repeat = results[0].case["x"], results[0].case.get("repeat")
    label = (f"{x:,}" if isinstance(x, int) else str(x)) + (f" (#{repeat})" if repeat else "")
    return Row(str(x) if isinstance(x, list) else x, label, cells)


def _time(result: Result) -> Figure | None:
    samples = result.samples.get(result.framework)
    if result.status != "ok" or not samples:
        return None
    return Figure(median(samples), *median_interval(samples))
