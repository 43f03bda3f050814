"""A cluster's jobs in the terminal."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from rich.console import Console

from ..cluster.ledger import ledgers_in
from ..cluster.schedulers import State
from ..cluster.status import JobStatus, job_statuses, wait_for
from ..errors import BadCall
from ..report.terminal import console, grid, plain

_STYLES = {"done": "green", "lost": "bold red", "unknown": "yellow", "resubmitted": "dim"}


def folder_statuses(folder: Path, wait: bool) -> list[JobStatus]:
    if not folder.is_dir():
        raise BadCall(f"{folder} is no folder: give a results folder, or one of its runs")
    ledgers = ledgers_in(folder)
    return wait_with_progress(lambda: job_statuses(ledgers)) if wait else job_statuses(ledgers)


def counts(jobs: Sequence[JobStatus]) -> dict[str, int]:
    found = Counter(job.state for job in jobs)
    return {state: found[state] for state in get_args(State)}


def count_line(jobs: Sequence[JobStatus]) -> str:
    return ", ".join(f"{count} {state}" for state, count in counts(jobs).items() if count)


def have_failed(jobs: Sequence[JobStatus]) -> bool:
    return any(job.state == "lost" or (job.state == "done" and job.failed) for job in jobs)


def announce(jobs: Sequence[JobStatus], run: Path | None, output: Path, no_wait: bool) -> None:
    errors = console(stderr=True)
    own = sum(job.ledger.run == run for job in jobs)
    if own:
        errors.print(plain(f"Submitted {own} job{'s' * (own > 1)} as {run}."), soft_wrap=True)
    if earlier := len(jobs) - own:
        errors.print(f"The other cases are done, or in {earlier} earlier job{'s' * (earlier > 1)} still in the queue.")
    if jobs and no_wait:
        folder = shlex.quote(str(output))
        errors.print(plain(f"Follow them with: specc status {folder}, and then: specc render {folder}"), soft_wrap=True)


def wait_with_progress(look: Callable[[], list[JobStatus]]) -> list[JobStatus]:
    errors = console(stderr=True)
    last: list[JobStatus] = []
    lines = [""]

    def on_look(jobs: list[JobStatus]) -> None:
        last[:] = jobs
        reasons = dict.fromkeys(job.reason for job in jobs if job.state in ("pending", "unknown") and job.reason)
        line = count_line(jobs) + (f" ({', '.join(reasons)})" if reasons else "")
        if line != lines[-1]:
            lines.append(line)
            errors.print(plain(f"Jobs: {line}"), soft_wrap=True)

    try:
        return wait_for(look, on_look)
    except KeyboardInterrupt:
        errors.print("\nThe jobs go on: `specc status` follows them.")
        for command in dict.fromkeys(job.cancel_command for job in last if job.state in ("pending", "running")):
            errors.print(plain(f"To cancel them: {command}"), soft_wrap=True)
        raise


def _cases(job: JobStatus) -> str:
    first, *others = job.entry.titles or [""]
    return f"{first} and {len(others)} more" if others else first


def print_jobs(jobs: Sequence[JobStatus], out: Console) -> None:
    table = grid("run", "job", "state", "node", "cases", "remark")
    for job in jobs:
        remark = job.reason or (f"{job.failed} of its results failed" if job.failed else "")
        rest = job.note.node if job.note else "", _cases(job), remark
        state = plain(job.state, _STYLES.get(job.state, ""))
        table.add_row(plain(job.ledger.run.name), plain(job.entry.id), state, *map(plain, rest))
    out.print(table)
    out.print(f"\n{count_line(jobs)}")


def print_losses(jobs: Sequence[JobStatus], out: Console) -> None:
    for job in jobs:
        if job.state == "lost":
            log = job.ledger.log(job.entry.id)
            where = f"; see {log}" if log.exists() else ""
            out.print(plain(f"lost: job {job.entry.id} ({_cases(job)}): {job.reason}{where}"), soft_wrap=True)
    if have_failed(jobs):
        out.print("The same `specc run` with --skip-existing submits only what was lost or failed.")
