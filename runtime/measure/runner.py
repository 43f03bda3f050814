"""The schedule of a run: which worker measures which case, and storing each result as it comes."""

import platform
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..errors import CaseFailure
from ..experiments.interface import Case, Experiment, Options
from ..results.machine import fingerprint, git_commit, recorded_environment, this_machine
from ..results.model import Provenance, Result
from ..results.store import RunFolder
from .case import Measurement
from .client import Worker

Job = tuple[Experiment, Case]


def run_jobs(
    jobs: Sequence[Job], options: Options, folder: RunFolder, on_step: Callable[[Case, str], None]
) -> Iterator[Result]:
    """Only one worker is alive at a time, so that none takes memory or a core from another."""
    for batch in _batches(jobs):
        worker = None
        try:
            for experiment, case in batch:
                if worker is None or not worker.alive:
                    worker = Worker(experiment.environment(case))
                result = _measure(worker, experiment, case, options, folder.name, partial(on_step, case))
                folder.save(result)
                yield result
        finally:
            if worker is not None:
                worker.close()


def _batches(jobs: Sequence[Job]) -> list[list[Job]]:
    """Jobs that can share a worker, which saves importing the framework again."""
    batches: dict[object, list[Job]] = defaultdict(list)
    for experiment, case in jobs:
        batches[case.kind, case.framework, case.settings].append((experiment, case))
    return list(batches.values())


def _measure(
    worker: Worker,
    experiment: Experiment,
    case: Case,
    options: Options,
    run: str,
    on_step: Callable[[str], None],
) -> Result:
    measurement = Measurement(worker, options, on_step)
    outcome: dict[str, Any]
    try:
        outcome = {"status": "ok", **measurement.take(experiment, case)}
    except CaseFailure as failure:
        outcome = {"status": failure.status, "message": str(failure)}
    versions = {"specc": version("specc"), "python": platform.python_version()}
    versions |= measurement.platform.versions
    provenance = Provenance(
        machine=this_machine(),
        versions=versions,
        threads_in_effect=measurement.platform.threads_in_effect,
        environment=recorded_environment(worker.environment),
        commit=git_commit(Path(case.path).parent),
        seed=case.seed,
        repeats=options.repeats,
    )
    return Result(
        **case.key_fields(),
        run=run,
        created=datetime.now(UTC).isoformat(timespec="microseconds"),
        fingerprint=fingerprint(case.digest, this_machine(), versions),
        about=experiment.about,
        variants=measurement.variants,
        provenance=provenance,
        **outcome,
    )
