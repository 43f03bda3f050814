"""From the cases of a run to a job array."""

import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from specc.schema import SpecFile

from ..errors import BadCall
from ..experiments.interface import Case, Options
from ..measure.interpreters import labelled_interpreters
from ..report.summary import grouped
from ..results.finished import Finished
from ..results.store import RunFolder
from ..units import format_point
from . import tickets
from .ledger import JobEntry, Ledger, Submission, ledgers_in
from .request import Request
from .schedulers import SCHEDULERS, NoAnswer
from .status import JobStatus, job_statuses
from .task import Order


@dataclass(frozen=True)
class Submitted:
    # None where there was nothing to submit.
    folder: RunFolder | None
    # Jobs of earlier runs that are still to measure some of the cases.
    earlier: list[JobStatus]
    # And those that have measured some.
    finished: list[JobStatus]

    def statuses(self) -> list[JobStatus]:
        awaited = {(each.ledger.run, each.entry.id) for each in self.earlier}
        own = [self.folder.path] if self.folder else []
        runs = dict.fromkeys([*(run for run, _ in awaited), *own])
        found = job_statuses([Ledger(run) for run in runs])
        return [each for each in found if each.ledger.run in own or (each.ledger.run, each.entry.id) in awaited]


def submit(
    cases: Sequence[Case], options: Options, request: Request, output: Path, finished: Finished | None, keep_specs: bool
) -> Submitted:
    """With `finished`, what earlier jobs have done or will do is left out. `keep_specs` is for temporary specs."""
    if find_spec("submitit") is None:
        raise BadCall('--cluster needs submitit: pip install ".[slurm]" in a clone of specc')
    if re.search(r"[%\\\x00-\x1f]", str(output.absolute())):
        raise BadCall(f"jobs cannot log to a path with %, \\ or a control character in it: {output.absolute()}")
    request = _with_needs(request, cases, options)
    scheduler = SCHEDULERS[request.cluster]()
    most_jobs, software = scheduler.most_jobs(request), tickets.software(cases)

    def ticket(case: Case) -> tuple[str, str]:
        return tickets.slot(case, options, request), tickets.terms(case, options, request)

    def sources(own: Sequence[Case]) -> dict[str, str]:
        return {tickets.slot(case, options, request): tickets.source(case) for case in own}

    relied_on: list[JobStatus] = []
    if finished is not None:
        known = [each for each in job_statuses(ledgers_in(output)) if each.submission.site == scheduler.site]
        standing = {own: job for job in known if _stands(job, software, finished) for own in job.entry.tickets.items()}
        relied_on = list({id(job): job for job in map(standing.get, map(ticket, cases)) if job}.values())
        cases = [case for case in cases if ticket(case) not in standing]
    earlier, done = _still_queued(relied_on), [job for job in relied_on if not job.is_active]
    if not cases:
        return Submitted(None, earlier, done)

    folder = RunFolder(output)
    ledger = Ledger(folder.path)
    try:
        ledger.folder.mkdir()
        shares = _shares([_with_kept_spec(case, ledger) for case in cases] if keep_specs else cases, most_jobs)
        by_spec = [grouped(share, lambda case: SpecFile(Path(case.path), case.spec)) for share in shares]
        order = Order(
            output=output.absolute(),
            run=folder.name,
            working_folder=Path.cwd(),
            options=options,
            request=request,
            interpreters=labelled_interpreters(options.pythons),
            skip_existing=finished is not None,
            shares=[{file: sources(own) for file, own in share.items()} for share in by_spec],
        )
        ids = scheduler.submit(ledger, request, order.carry_out, len(shares))
    except BadCall:
        shutil.rmtree(folder.path)
        raise
    entries = [
        JobEntry(job, list(dict.fromkeys(_title(case, options) for case in share)), dict(map(ticket, share)))
        for job, share in zip(ids, shares, strict=True)
    ]
    created = datetime.now(UTC).isoformat(timespec="microseconds")
    ledger.write_submission(Submission(request.cluster, scheduler.site, created, software, entries))
    return Submitted(folder, earlier, done)


def _with_needs(request: Request, cases: Sequence[Case], options: Options) -> Request:
    """The CPUs and the GPU that the flags imply."""
    if request.cluster != "slurm":
        return request
    values = dict(request.values)
    threads = max(options.threads, default=1)
    if threads > (request.count("cpus") or threads):
        raise BadCall(f"--threads {threads} is more than --slurm cpus={values['cpus']}")
    values.setdefault("cpus", str(threads))
    on_gpu = "gpu" in (options.device, *options.resources, *(case.settings.device for case in cases))
    if on_gpu and "gres" not in values:
        values.setdefault("gpus", "1")
    return replace(request, values=values)


def _stands(job: JobStatus, software: str, finished: Finished) -> bool:
    """Whether its cases need no other job."""
    if job.is_active or job.note is None:
        return job.is_active
    is_whole = job.note.has_ended and not job.note.trouble
    return is_whole and job.submission.software == software and finished.by_stamp.keys() >= {*job.note.stamps}


def _still_queued(jobs: Iterable[JobStatus]) -> list[JobStatus]:
    active = [job for job in jobs if job.is_active]
    if silent := next((job for job in active if job.state == "unknown"), None):
        raise NoAnswer(f"cannot tell whether job {silent.entry.id} is still queued: {silent.reason}")
    return active


def _shares(cases: Sequence[Case], most: int) -> list[list[Case]]:
    """The frameworks, interpreters and libraries that meet on one point of a spec stay together."""
    points = list(grouped(cases, lambda case: (case.spec, format_point(case.case), case.settings.threads)).values())
    return [[case for point in points[first::most] for case in point] for first in range(min(most, len(points)))]


def _with_kept_spec(case: Case, ledger: Ledger) -> Case:
    return replace(case, path=str(Path(shutil.copy(case.path, ledger.folder)).absolute()))


def _title(case: Case, options: Options) -> str:
    threads = {"threads": case.settings.threads} if options.threads else {}
    return f"{case.spec} {format_point(case.case | threads)}".strip()
