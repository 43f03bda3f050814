"""specc from Python. Each call returns a list of flat dicts, which `pandas.DataFrame` takes as it is."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import click

from .cli.jobs import folder_statuses
from .cli.options import DEFAULT_OUTPUT
from .cli.run import run as run_command
from .cli.steps import RunCall
from .cluster.status import JobStatus
from .collector import collector_paused
from .errors import BadCall
from .report.comparison.document import comparison_document, comparison_rows
from .report.summary import spec_version
from .results.compare import Comparison, compare_sides, parse_threshold, read_sides
from .results.compare.sides import read_folder
from .results.model import Result, Score
from .results.scores import suite_scores
from .results.store import Stored, newest_on_each_machine
from .units import format_point

Location = str | PathLike[str]
_COLUMNS = (
    *("run", "created", "fingerprint", "node", "spec", "kind", "framework"),
    *("status", "checked", "imported", "verdict", "message"),
)


class ResultRows(list[dict[str, Any]]):
    """A row for each result. `results` has the whole of each, with its samples."""

    def __init__(
        self,
        results: Sequence[Result],
        path: Path | None,
        jobs: Sequence[JobStatus] = (),
        scored: Sequence[Result] = (),
    ) -> None:
        super().__init__(map(_row, results))
        self.results = list(results)
        self._scored = scored or results
        # The run or results folder. None where nothing was stored.
        self.path = path
        # Of a run on a cluster, as `status` gives them.
        self.jobs = [job.as_json() for job in jobs]

    @property
    def scores(self) -> list[Score]:
        """Of each spec's newest version."""
        results = [result for result in newest_on_each_machine(self._scored) if result.metrics]
        versions = {result.spec: spec_version(result) for result in sorted(results, key=lambda each: each.created)}
        return suite_scores(result for result in results if spec_version(result) == versions[result.spec])


class ComparisonRows(list[dict[str, Any]]):
    """A row for each timed variant. `document` is what `specc compare --json` prints."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison_rows(comparison))
        self.regressed = comparison.regressed
        self.document = comparison_document(comparison)


def run(*paths: Location, **flags: Any) -> ResultRows:
    """`specc run`, with each flag as a keyword: `run("builtin:linalg", framework="jax", size={"n": [500, 1000]})`.

    A case that fails is a row with its status. Raises SpecError for a bad spec, and ValueError for a bad call.
    """
    if unfit := flags.keys() & {"plot_only", "json", "as_json", "help", "list_framework"}:
        raise BadCall(f"{min(unfit)} is for the command line only")
    if odd := [path for path in paths if not isinstance(path, str | PathLike)]:
        raise BadCall(f"give each spec's path as an argument of its own, not a {type(odd[0]).__name__}")
    try:
        # The command's own parser, so that both take the same values and refuse the same ones.
        with run_command.make_context("run", [*_arguments(flags), "--", *map(str, paths)]) as context:
            call = RunCall.of(context.params)
            ran = call.measure()
    except click.UsageError as error:
        raise BadCall(error.format_message()) from None
    for job in ran.jobs:
        if job.state == "lost":
            warnings.warn(f"job {job.entry.id} was lost: {job.reason}", stacklevel=2)
    call.render(ran)
    return ResultRows(ran.results, ran.path, ran.jobs, ran.whole)


def status(path: Location = DEFAULT_OUTPUT, *, wait: bool = False) -> list[dict[str, Any]]:
    """`specc status`: a row for each job of a results folder or a run."""
    return [job.as_json() for job in folder_statuses(Path(path), wait)]


def load_results(path: Location = DEFAULT_OUTPUT, *, history: bool = False) -> ResultRows:
    """The newest result of each case on each machine, or with `history` all, from a folder or a run. Oldest first."""
    stored = read_folder(Path(path))
    _warn_of(stored.unreadable)
    return ResultRows(stored.results if history else newest_on_each_machine(stored.results), Path(path))


def compare(
    *sides: Location | ResultRows,
    framework: str | Sequence[str] = (),
    label: str | Sequence[str] = (),
    threshold: float | str | None = None,
) -> ComparisonRows:
    """`specc compare`, of folders or of what `run` and `load_results` returned. The first is the baseline."""
    frameworks = framework.split(",") if isinstance(framework, str) else framework
    labels = [label] if isinstance(label, str) else label
    loaded = {at: Stored(list(side.results), {}) for at, side in enumerate(sides) if isinstance(side, ResultRows)}
    found = read_sides([_folder(side) for side in sides], frameworks, labels, loaded)
    with collector_paused():
        comparison = compare_sides(found, parse_threshold(threshold))
        _warn_of(comparison.unreadable)
        return ComparisonRows(comparison)


def _folder(side: Location | ResultRows) -> Path:
    if not isinstance(side, str | PathLike | ResultRows):
        raise BadCall(f"a side is a path, or all that `run` or `load_results` returned, not a {type(side).__name__}")
    path = side.path if isinstance(side, ResultRows) else Path(side)
    if path is None:
        raise BadCall("that run stored no results, so it cannot be compared")
    return path


def _warn_of(unreadable: Mapping[Any, str]) -> None:
    for file, reason in unreadable.items():
        warnings.warn(f"passing over {file}: {reason}", stacklevel=3)


def _arguments(flags: Mapping[str, Any]) -> Iterator[str]:
    """A keyword is a flag's name, or its parameter's: `size` or `sizes`."""
    by_parameter = {parameter.name: max(parameter.opts, key=len) for parameter in run_command.params}
    for name, value in flags.items():
        flag = by_parameter.get(name, f"--{name.replace('_', '-')}")
        if value is True:
            yield flag
        elif isinstance(value, Mapping):
            yield from (f"{flag}={size}={each}" for size, values in value.items() for each in _several(values))
        elif value is not None and value is not False:
            yield from (f"{flag}={each}" for each in _several(value))


def _several(value: object) -> Iterable[object]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _row(result: Result) -> dict[str, Any]:
    """A size is `case.n`, as it may have the name of a setting or a metric."""
    point = {f"case.{name}": "/".join(each) if isinstance(each, list) else each for name, each in result.case.items()}
    return {
        **{name: getattr(result, name) for name in _COLUMNS},
        "host": machine.host if (machine := result.provenance.machine) else None,
        "case": format_point(result.case),
        **point,
        **asdict(result.settings),
        **{metric.name: metric.value for metric in result.metrics},
    }
