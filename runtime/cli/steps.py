"""The steps of a run, for `specc run` and `specc.runtime.run` alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..cluster.request import Request, parse_request
from ..cluster.status import JobStatus
from ..cluster.submit import submit
from ..errors import BadCall
from ..experiments.interface import Options
from ..measure.runner import Job
from ..results.finished import Finished
from ..results.model import Result
from ..results.store import RunFolder, read_results, read_run
from .jobs import announce, have_failed, wait_with_progress
from .progress import run_with_progress
from .render import render_folder
from .selection import checked_options, select_jobs


@dataclass(frozen=True)
class Ran:
    results: list[Result] = field(default_factory=list)
    # The run's folder. None where nothing was stored or submitted.
    path: Path | None = None
    # A cluster's.
    jobs: list[JobStatus] = field(default_factory=list)
    # Whether any of its specs has a good result from before.
    ran_before: bool = False
    was_up_to_date: bool = False
    has_report: bool = False
    # What `--skip-existing` found up to date.
    reused: list[Result] = field(default_factory=list)

    @property
    def whole(self) -> list[Result]:
        """What scores are taken over: those of the part that was left to run would mislead."""
        measured = {(result.identity(), result.provenance.machine) for result in self.results}
        return [
            *(each for each in self.reused if (each.identity(), each.provenance.machine) not in measured),
            *self.results,
        ]

    @property
    def has_failed(self) -> bool:
        statuses = {result.status for result in self.results}
        # Skipped cases are a failure only where nothing else ran, now or before.
        only_skipped = statuses == {"skipped"} and not self.ran_before
        return bool(statuses - {"ok", "skipped"}) or only_skipped or have_failed(self.jobs)


@dataclass(frozen=True)
class RunCall:
    options: Options
    request: Request | None
    paths: Sequence[str]
    formula: str | None
    root: Path | None
    output: Path
    url_root: str | None
    skip_existing: bool
    run_only: bool
    no_wait: bool

    @classmethod
    def of(cls, flags: Mapping[str, Any]) -> "RunCall":
        """From the parameters of `specc run`."""

        def those_of(record: Any) -> dict[str, Any]:
            return {each.name: flags[each.name] for each in fields(record) if each.name in flags}

        cluster = flags["cluster"]
        options = checked_options(those_of(Options), runs_here=cluster != "slurm")
        if not cluster and (flags["slurm"] or flags["no_wait"]):
            raise BadCall(f"{'--slurm' if flags['slurm'] else '--no-wait'} needs --cluster slurm")
        if cluster and options.verify_only:
            raise BadCall("--verify-only stores nothing, so it cannot go with --cluster")
        return cls(options, parse_request(cluster, flags["slurm"]) if cluster else None, **those_of(cls))

    def measure(self) -> Ran:
        """Needs the command's context, which a formula's spec lasts as long as."""
        jobs = select_jobs(self.paths, self.root, self.output, self.options, self.formula)
        existing = read_results(self.output).results if self.skip_existing else []
        good = {result.spec for result in existing if result.status == "ok"}
        ran_before = any(case.spec in good for _, case in jobs)
        if self.request:
            return self._on_cluster(jobs, self.request, existing, ran_before)
        folder = None if self.options.verify_only else RunFolder(self.output)
        results = run_with_progress(jobs, self.options, folder, finished := Finished(existing))
        if folder and not results:
            folder.path.rmdir()
        path = folder.path if folder and results else None
        return Ran(results, path, [], ran_before, not results, folder is not None, finished.among(finished.found))

    def render(self, ran: Ran) -> str | None:
        """Where the front page is, if there is to be one."""
        return render_folder(self.output, self.url_root) if ran.has_report and not self.run_only else None

    def _on_cluster(self, jobs: Sequence[Job], request: Request, existing: Sequence[Result], ran_before: bool) -> Ran:
        cases, finished = [case for _, case in jobs], Finished(existing) if self.skip_existing else None
        submitted = submit(cases, self.options, request, self.output, finished, keep_specs=self.formula is not None)
        path, statuses = submitted.folder.path if submitted.folder else None, submitted.statuses()
        announce(statuses, path, self.output, self.no_wait)
        if self.no_wait:
            return Ran([], path, statuses, was_up_to_date=not statuses)
        statuses = wait_with_progress(submitted.statuses)
        results = read_run(path).results if path else []
        has_report = any(self.output.glob("runs/*/*.json"))
        was_up_to_date = not (results or submitted.earlier or have_failed(statuses))
        stamps = [stamp for job in [*submitted.finished, *statuses] if job.note for stamp in job.note.stamps]
        specs = {case.spec for case in cases}
        stored = Finished(read_results(self.output).results if finished else ())
        reused = [result for result in stored.among(stamps) if result.spec in specs]
        return Ran(results, path, statuses, ran_before, was_up_to_date, has_report, reused)
