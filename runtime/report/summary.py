"""Results arranged as tables: a row for each case, and a column for each framework and its settings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TypeVar

from ..results.model import About, Key, Machine, Result
from ..results.scores import suite_scores
from ..units import format_point

Item = TypeVar("Item")
Label = TypeVar("Label", bound=Hashable)


@dataclass(frozen=True)
class Column:
    title: str
    results: list[Result]
    scores: dict[str, float]

    @property
    def unscored(self) -> int:
        return sum(result.status != "ok" for result in self.results)


@dataclass(frozen=True)
class Row:
    spec: str
    about: About
    sizes: str
    # One for each column.
    cells: list[Result | None]


@dataclass(frozen=True)
class Table:
    machine: Machine | None
    # The settings and swept sizes that all of its results share.
    caption: str
    columns: list[Column]
    rows: list[Row]


def tables(results: Iterable[Result]) -> list[Table]:
    """One for each machine and point of a sweep, so that no score mixes those. Each key must come once."""
    arranged = []
    for machine, own in grouped(results, lambda result: result.provenance.machine).items():
        swept = _swept_names(own)

        def point(result: Result, swept: set[str] = swept) -> str:
            return format_point({name: value for name, value in result.case.items() if name in swept})

        # Padding puts n=500 before n=1000.
        for label, group in sorted(grouped(own, point).items(), key=lambda item: (len(item[0]), item[0])):
            arranged.append(side_by_side(machine, label, group))
    return arranged


def outcome(result: Result) -> str:
    """The verdict with the interfaces that it is limited to, or else the status."""
    if result.status == "ok" and result.verdict is None and not result.checked:
        return "unchecked"
    if result.verdict is None:
        return result.status
    passing = [name for name, verdict in result.verdicts.items() if verdict == "pass"]
    if 0 < len(passing) < len(result.verdicts):
        return f"pass ({', '.join(passing)} only)"
    return result.verdict


def framework_title(key: Key) -> str:
    return f"{key.framework}:{key.settings.mode}" if key.settings.mode else key.framework


def grouped(items: Iterable[Item], label: Callable[[Item], Label]) -> dict[Label, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[label(item)].append(item)
    return groups


def _swept_names(results: Iterable[Result]) -> set[str]:
    values = defaultdict(set)
    for result in results:
        for name, value in result.case.items():
            values[result.spec, name].add(str(value))
    return {name for (_, name), seen in values.items() if len(seen) > 1}


def setting_phrases(result: Result) -> list[str]:
    settings = asdict(result.settings)
    threads = result.settings.threads
    settings["threads"] = threads and f"{threads} thread{'s' * (threads != 1)}"
    settings["cache"] = f"{result.settings.cache} cache"
    settings["origin"] = result.imported and "imported and unchecked"
    return [value for name, value in settings.items() if value and name != "mode"]


def _row_key(result: Result) -> tuple[str, str]:
    return result.spec, format_point(result.case)


def side_by_side(machine: Machine | None, point: str, results: Sequence[Result]) -> Table:
    suites = list(grouped(results, lambda result: (result.framework, result.settings)).values())
    phrases = [setting_phrases(suite[0]) for suite in suites]
    shared = [phrase for phrase in phrases[0] if all(phrase in own for own in phrases)]
    columns = [
        Column(
            title=", ".join([framework_title(suite[0]), *(phrase for phrase in own if phrase not in shared)]),
            results=suite,
            scores={score.name: score.value for score in suite_scores(suite)},
        )
        for suite, own in zip(suites, phrases, strict=True)
    ]
    cells = [{_row_key(result): result for result in suite} for suite in suites]
    rows = [
        Row(spec, group[-1].about, sizes, [column.get((spec, sizes)) for column in cells])
        for (spec, sizes), group in grouped(results, _row_key).items()
    ]
    rows.sort(key=lambda row: (row.about.group or "", row.spec))
    return Table(machine, ", ".join(filter(None, [point, *shared])), columns, rows)
