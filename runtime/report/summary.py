"""Results arranged as tables: a row for each case, and a column for each framework and its settings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TypeVar

from ..results.model import About, Key, Machine, Result, Score
from ..results.scores import suite_scores
from ..units import format_point

EARLIER_VERSION = "earlier version of the spec"

Item = TypeVar("Item")
Label = TypeVar("Label", bound=Hashable)


@dataclass(frozen=True)
class Column:
    title: str
    results: list[Result]

    @cached_property
    def _scores(self) -> list[Score]:
        return suite_scores(self.results)

    @cached_property
    def scores(self) -> dict[str, float]:
        return {score.name: score.value for score in self._scores}

    @cached_property
    def covers(self) -> dict[str, list[str]]:
        return {score.name: score.covers for score in self._scores}

    @cached_property
    def by_spec(self) -> dict[str, list[Result]]:
        return grouped(self.results, lambda result: result.spec)

    @property
    def caveats(self) -> list[str]:
        """What makes its scores less than they seem."""
        found = {result.provenance.versions.get(result.framework) for result in self.results}
        versions = sorted(filter(None, found))
        busy = sum(result.provenance.busy for result in self.results if result.status == "ok")
        return [f"mixes versions {', '.join(versions)}"] * (len(versions) > 1) + [f"{busy} on a busy machine"] * (
            busy > 0
        )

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
    # Named only where another table's machine is otherwise the same.
    host: str = ""
    # Its results are of earlier versions of their specs.
    is_outdated: bool = False


def tables(results: Iterable[Result], split_sweeps: bool = True) -> list[Table]:
    """One for each machine, version of a spec and point of a sweep, so that no score mixes those.

    Each key must come once for each machine.
    """
    arranged = []
    machines = grouped(results, lambda result: result.provenance.machine)
    models = Counter(_model(machine) for machine in machines if machine)
    for machine, on_machine in machines.items():
        host = machine.host if machine and models[_model(machine)] > 1 else ""
        for age, own in sorted(by_age(on_machine).items()):
            points = _by_point(own) if split_sweeps else {"": own}
            # Padding puts n=500 before n=1000.
            for point in sorted(points, key=lambda point: (len(point), point)):
                label = ", ".join(filter(None, [EARLIER_VERSION if age else "", point]))
                arranged.append(replace(side_by_side(machine, label, points[point]), host=host, is_outdated=age > 0))
    return arranged


@cache
def _model(machine: Machine) -> Machine:
    return replace(machine, host="")


def spec_version(result: Result) -> str:
    return result.provenance.digest or result.about.text


def by_age(results: Sequence[Result]) -> dict[int, list[Result]]:
    """0 is the version of each spec that ran last. An imported result is of no version."""
    versions: dict[str, dict[str, int]] = defaultdict(dict)
    for result in sorted(results, key=lambda result: result.created, reverse=True):
        if not result.imported:
            versions[result.spec].setdefault(spec_version(result), len(versions[result.spec]))
    return grouped(results, lambda result: 0 if result.imported else versions[result.spec][spec_version(result)])


def _by_point(results: Sequence[Result]) -> dict[str, list[Result]]:
    """A spec that is not swept joins a point of another's sweep that it lies on."""
    names, swept_specs = _sweeps(results)

    def point(result: Result) -> str:
        return format_point({name: value for name, value in result.case.items() if name in names})

    points = {point(result) for result in results if result.spec in swept_specs}
    return grouped(results, lambda result: own if (own := point(result)) in points else "")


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


def key_title(key: Key) -> str:
    return " ".join(filter(None, [key.spec, format_point(key.case), framework_title(key)]))


def grouped(items: Iterable[Item], label: Callable[[Item], Label]) -> dict[Label, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[label(item)].append(item)
    return groups


def _sweeps(results: Iterable[Result]) -> tuple[set[str], set[str]]:
    """The sizes that have several values in some spec, and those specs."""
    values = defaultdict(set)
    for result in results:
        for name, value in result.case.items():
            values[result.spec, name].add(str(value))
    swept = [key for key, seen in values.items() if len(seen) > 1]
    return {name for _, name in swept}, {spec for spec, _ in swept}


def setting_phrases(result: Result) -> list[str]:
    settings = result.settings
    threads = f"{settings.threads} thread{'s' * (settings.threads != 1)}" if settings.threads else ""
    origin = result.imported and "imported and unchecked"
    phrases = settings.device, threads, settings.dtype, f"{settings.cache} cache", settings.label, origin
    return list(filter(None, phrases))


def full_title(result: Result) -> str:
    return ", ".join([framework_title(result), *setting_phrases(result)])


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
