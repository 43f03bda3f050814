"""The schedule of a run: which worker measures which case, and storing each result as it comes."""

import os
import secrets
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

from specc.schema import SpecFile

from ..experiments.interface import Case, Experiment, Options, Platform
from ..experiments.series import Series
from ..results.finished import Finished
from ..results.machine import fingerprint, git_commit, recorded_environment, this_machine
from ..results.model import Key, Machine, Provenance, Result
from ..results.store import RunFolder
from .case import Measurement
from .client import Seat
from .contest import Contest
from .interleave import interleave
from .interpreters import own_versions
from .load import LoadWatch
from .single import SingleCase
from .spread import fixed_workers
from .tally import Outcome, Turn

Job = tuple[Experiment, Case]
# It has a side for each interpreter or library, which their labels tell apart.
Batch = list[list[Job]]
# More would hold back the final results of a long run for nothing.
SERIES_IN_A_GROUP = 8


@dataclass(frozen=True)
class Site:
    """Where a run is measured. The node and the job are a cluster's."""

    machine: Machine
    node: str | None = None
    job: str | None = None


@dataclass(frozen=True)
class _Run:
    options: Options
    folder: RunFolder | None
    on_step: Callable[[Case, str], None]
    finished: Finished
    site: Site
    load: LoadWatch


def run_jobs(
    jobs: Sequence[Job],
    options: Options,
    folder: RunFolder | None,
    on_step: Callable[[Case, str], None],
    finished: Finished | None = None,
    site: Site | None = None,
) -> Iterator[Result]:
    """Only one worker runs at a time, so that none takes a core from another.

    Without a folder nothing is stored. What is `finished`, with today's fingerprint and seed, is not run again.
    """
    run = _Run(options, folder, on_step, finished or Finished(), site or Site(this_machine()), LoadWatch())
    for group in _groups(jobs):
        batches = [_sides(run, batch) for batch in group]
        members = [job for sides in batches for side in sides for job in side]
        try:
            for worker in count():
                if all(job.measurer.is_finished for job in members):
                    break
                for sides in batches:
                    with ExitStack() as stack:
                        yield from interleave([stack.enter_context(closing(_visit(side, worker))) for side in sides])
        except KeyboardInterrupt:
            for job in members:
                for outcome in job.measurer.conclude():
                    job.stored(outcome)
            raise


def _groups(jobs: Sequence[Job]) -> list[list[Batch]]:
    """Each batch of a group has its first worker before any has its second.

    A machine is slow for seconds at a time. Workers in a row would agree on that, and it would pass for a change.
    """
    groups: list[list[Batch]] = []
    series: list[Batch] = []
    for batch in _batches(jobs):
        if not isinstance(batch[0][0][0], Series):
            groups.append([batch])
        elif 0 < len(series) < SERIES_IN_A_GROUP:
            series.append(batch)
        else:
            groups.append(series := [batch])
    return groups


def _batches(jobs: Sequence[Job]) -> list[Batch]:
    """Jobs that can share a worker, which saves importing the framework again. Users' code shares none."""
    batches: dict[object, dict[str | None, list[Job]]] = defaultdict(lambda: defaultdict(list))
    for experiment, case in jobs:
        owner = case.spec if isinstance(experiment, Series) else None
        sides = batches[case.kind, case.framework, replace(case.settings, label=None), owner]
        sides[case.settings.label].append((experiment, case))
    return [list(sides.values()) for sides in batches.values()]


def _sides(run: _Run, batch: Batch) -> list[list["_Job"]]:
    schedule = secrets.token_hex(6)
    return [
        [_Job(run, experiment, case, schedule, index if len(batch) > 1 else None) for experiment, case in side]
        for index, side in enumerate(batch)
    ]


def _visit(side: Sequence["_Job"], worker: int) -> Generator[Turn | Result, None, None]:
    """A fresh worker goes through all of the jobs, so that those of one case lie apart in time."""
    with closing(Seat(side[0].environment, side[0].case.python)) as seat:
        for place, job in enumerate(side):
            for event in job.visit(seat, worker):
                if isinstance(event, Outcome):
                    result = job.stored(event)
                    yield from () if event.is_interim else [result]
                    continue
                # A framework's idle threads spin, and would take cores from the other side.
                with nullcontext() if job.side is None else seat.paused():
                    yield worker, place, *event


class _Job:
    def __init__(self, run: _Run, experiment: Experiment, case: Case, schedule: str, side: int | None) -> None:
        self._run, self._experiment, self.case, self._schedule, self.side = run, experiment, case, schedule, side
        self._platform = Platform()
        self._was_busy = False
        self._interim_files: dict[str, Path] = {}
        self.environment = {**os.environ, **experiment.environment(case)}
        workers = fixed_workers(run.options, isinstance(experiment, Series), side is not None)
        hooks = partial(run.on_step, case), self._start, self._done_before
        self.measurer = (
            Contest(experiment, case, run.options, workers, *hooks)
            if isinstance(experiment, Series)
            else SingleCase(experiment, case, run.options, workers or 1, *hooks)
        )

    def visit(self, seat: Seat, worker: int) -> Iterator[Turn | Outcome]:
        if not self.measurer.is_finished:
            yield from self.measurer.visit(seat, worker)
            self._was_busy |= self._run.load.was_busy()

    def _start(self, measurement: Measurement) -> None:
        measurement.start(self.case)
        self._platform = measurement.platform

    def _done_before(self, key: Key) -> Result | None:
        return self._run.finished.find(key, self._fingerprint(), self.case.seed)

    def _versions(self) -> dict[str, str]:
        return own_versions(self.case.python) | self._platform.versions

    def _fingerprint(self) -> str:
        return fingerprint(self.case.digest, self._run.site.machine, self._versions())

    def stored(self, outcome: Outcome) -> Result:
        case, folder, path = self.case, self._run.folder, Path(self.case.path)
        provenance = Provenance(
            machine=self._run.site.machine,
            job=self._run.site.job,
            versions=self._versions(),
            threads_in_effect=self._platform.threads_in_effect,
            environment=recorded_environment(self.environment),
            commit=git_commit(path.parent),
            seed=case.seed,
            repeats=self._run.options.repeats,
            busy=self._run.load.was_busy() or self._was_busy,
            place=SpecFile(path, case.spec).place,
            digest=case.digest,
            schedule=self._schedule,
            side=self.side,
        )
        result = Result(
            **outcome.key.key_fields(),
            run=folder.name if folder else "",
            created=datetime.now(UTC).isoformat(timespec="microseconds"),
            fingerprint=self._fingerprint(),
            about=replace(self._experiment.about, threshold=self._experiment.spec.threshold),
            provenance=provenance,
            node=self._run.site.node,
            **outcome.fields,
        )
        if folder:
            saved = folder.save(result)
            if superseded := self._interim_files.pop(result.identity(), None):
                superseded.unlink(missing_ok=True)
            if outcome.is_interim:
                self._interim_files[result.identity()] = saved
        return result
