"""The schedule of a run: which worker measures which case, and storing each result as it comes."""

import platform
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from specc.schema import SpecFile

from ..errors import CaseFailure
from ..experiments.interface import Case, Experiment, Options, Platform
from ..experiments.series import Series
from ..results.machine import fingerprint, git_commit, recorded_environment, this_machine
from ..results.model import Key, Provenance, Result
from ..results.store import RunFolder, newest
from .case import Measurement
from .client import Seat
from .contest import Contest, Outcome

Job = tuple[Experiment, Case]


def run_jobs(
    jobs: Sequence[Job],
    options: Options,
    folder: RunFolder | None,
    on_step: Callable[[Case, str], None],
    existing: Iterable[Result] = (),
) -> Iterator[Result]:
    """Only one worker is alive at a time, so that none takes memory or a core from another.

    Without a folder nothing is stored. What is `ok` in `existing`, with today's fingerprint, is not run again.
    """
    done = {(result.identity(), result.fingerprint) for result in newest(existing) if result.status == "ok"}
    for batch in _batches(jobs):
        experiment, case = batch[0]
        with closing(Seat(experiment.environment(case))) as seat:
            for experiment, case in batch:
                job = _Job(seat, experiment, case, options, partial(on_step, case), done)
                for outcome in job.outcomes():
                    result = job.result(outcome, folder.name if folder else "")
                    if folder:
                        folder.save(result)
                    yield result


def _batches(jobs: Sequence[Job]) -> list[list[Job]]:
    """Jobs that can share a worker, which saves importing the framework again. Users' code shares none."""
    batches: dict[object, list[Job]] = defaultdict(list)
    for experiment, case in jobs:
        owner = case.spec if isinstance(experiment, Series) else None
        environment = frozenset(experiment.environment(case).items())
        batches[case.kind, case.framework, case.settings, environment, owner].append((experiment, case))
    return list(batches.values())


@dataclass
class _Job:
    seat: Seat
    experiment: Experiment
    case: Case
    options: Options
    on_step: Callable[[str], None]
    done: set[tuple[str, str]]
    platform: Platform = field(default_factory=Platform)

    def outcomes(self) -> Iterator[Outcome]:
        if isinstance(self.experiment, Series):
            contest = Contest(self.seat, self.experiment, self.case, self.options, self.on_step, self._start)
            yield from contest.outcomes(self._is_done)
            return
        measurement = Measurement(self.seat.worker(), self.options, self.on_step)
        fields: dict[str, Any]
        try:
            self._start(measurement)
            if self._is_done(self.case):
                return
            fields = {"status": "ok", **measurement.take(self.experiment, self.case)}
        except CaseFailure as failure:
            fields = {"status": failure.status, "message": str(failure)}
        yield Outcome(self.case, {"variants": measurement.variants, **fields})

    def _start(self, measurement: Measurement) -> None:
        measurement.start(self.case)
        self.platform = measurement.platform

    def _is_done(self, key: Key) -> bool:
        return (key.identity(), self._fingerprint()) in self.done

    def _versions(self) -> dict[str, str]:
        return {"specc": _own_version(), "python": platform.python_version(), **self.platform.versions}

    def _fingerprint(self) -> str:
        return fingerprint(self.case.digest, this_machine(), self._versions())

    def result(self, outcome: Outcome, run: str) -> Result:
        path = Path(self.case.path)
        provenance = Provenance(
            machine=this_machine(),
            versions=self._versions(),
            threads_in_effect=self.platform.threads_in_effect,
            environment=recorded_environment(self.seat.environment),
            commit=git_commit(path.parent),
            seed=self.case.seed,
            repeats=self.options.repeats,
            place=SpecFile(path, self.case.spec).place,
        )
        return Result(
            **outcome.key.key_fields(),
            run=run,
            created=datetime.now(UTC).isoformat(timespec="microseconds"),
            fingerprint=self._fingerprint(),
            about=self.experiment.about,
            provenance=provenance,
            **outcome.fields,
        )


@cache
def _own_version() -> str:
    return version("specc")
