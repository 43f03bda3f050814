"""specc from Python. Each call returns a list of flat dicts, which `pandas.DataFrame` takes as it is."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import Any

import click

from .cli.options import DEFAULT_OUTPUT
from .cli.progress import run_with_progress
from .cli.render import render_folder
from .cli.run import run as run_command
from .cli.selection import checked_options, select_jobs
from .errors import BadCall
from .experiments.interface import Options
from .report.comparison.document import comparison_document, comparison_rows
from .report.summary import spec_version
from .results.compare import Comparison, compare_sides, parse_threshold, read_sides
from .results.compare.sides import read_folder
from .results.model import Result, Score
from .results.scores import suite_scores
from .results.store import RunFolder, Stored, newest, read_results
from .units import format_point

Location = str | PathLike[str]
_COLUMNS = ("run", "created", "spec", "kind", "framework", "status", "checked", "imported", "verdict", "message")


class ResultRows(list[dict[str, Any]]):
    """A row for each result. `results` has the whole of each, with its samples."""

    def __init__(self, results: Sequence[Result], path: Path | None) -> None:
        super().__init__(map(_row, results))
        self.results = list(results)
        # The run or results folder. None where nothing was stored.
        self.path = path

    @property
    def scores(self) -> list[Score]:
        """Of each spec's newest version."""
        results = [result for result in newest(self.results) if result.metrics]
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
    try:
        # The command's own parser, so that both take the same values and refuse the same ones.
        with run_command.make_context("run", [*_arguments(flags), "--", *map(str, paths)]) as context:
            given = context.params
            options = checked_options({each.name: given[each.name] for each in fields(Options) if each.name in given})
            jobs = select_jobs(given["paths"], given["root"], given["output"], options, given["formula"])
    except click.UsageError as error:
        raise BadCall(error.format_message()) from None
    existing = read_results(given["output"]).results if given["skip_existing"] else []
    folder = None if options.verify_only else RunFolder(given["output"])
    results = run_with_progress(jobs, options, folder, existing)
    if folder and not results:
        folder.path.rmdir()
    if folder and not given["run_only"]:
        render_folder(given["output"], given["url_root"])
    return ResultRows(results, folder.path if folder and results else None)


def load_results(path: Location = DEFAULT_OUTPUT, *, history: bool = False) -> ResultRows:
    """The newest result of each case in a results folder or a run, or with `history` all, oldest first."""
    stored = read_folder(Path(path))
    _warn_of(stored.unreadable)
    return ResultRows(stored.results if history else newest(stored.results), Path(path))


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
    comparison = compare_sides(found, parse_threshold(threshold))
    _warn_of(comparison.unreadable)
    return ComparisonRows(comparison)


def _folder(side: Location | ResultRows) -> Path:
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
        "case": format_point(result.case),
        **point,
        **asdict(result.settings),
        **{metric.name: metric.value for metric in result.metrics},
    }
