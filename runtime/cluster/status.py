"""What has become of each job: from its own note, else from the scheduler, else from its log."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..errors import BadCall
from .ledger import JobEntry, Ledger, Note, Submission
from .schedulers import HOPELESS_REASONS, SCHEDULERS, NoAnswer, Sighting, State

FIRST_PAUSE, LONGEST_PAUSE = 0.3, 20.0
# A controller may be restarting.
SECONDS_WITHOUT_ANSWER = 600.0
_LOG_TAIL_BYTES = 4000
_SLURMS_LAST_WORDS = re.compile(r"\*\*\* JOB \d+ ON \S+ CANCELLED AT \S+(?: DUE TO ([A-Z]+(?: [A-Z]+)?))?")
_CAUSES = {None: "cancelled", "TIME LIMIT": "timed out", "NODE FAILURE": "node failed", "PREEMPTION": "preempted"}


@dataclass(frozen=True)
class JobStatus:
    ledger: Ledger
    submission: Submission
    entry: JobEntry
    state: State
    reason: str | None
    note: Note | None

    @property
    def is_active(self) -> bool:
        return self.state in ("pending", "running", "unknown")

    @property
    def failed(self) -> int:
        return self.note.failed if self.note else 0

    @property
    def cancel_command(self) -> str:
        """For all the jobs of its run."""
        return SCHEDULERS[self.submission.scheduler]().cancel_command(self.ledger)

    def as_json(self) -> dict[str, object]:
        log = self.ledger.log(self.entry.id)
        return {
            "run": self.ledger.run.name,
            "job": self.entry.id,
            "state": self.state,
            "reason": self.reason,
            "node": self.note and self.note.node,
            "cases": self.entry.titles,
            "failed": self.failed,
            "log": str(log) if log.exists() else None,
        }


def job_statuses(ledgers: Sequence[Ledger]) -> list[JobStatus]:
    """Oldest first. A job that was lost, or had failures, is `resubmitted` once later ones have all its cases."""
    found = sorted((each for ledger in ledgers for each in _statuses(ledger)), key=lambda each: each.submission.created)
    later: set[str] = set()
    for place, status in reversed(list(enumerate(found))):
        if (status.state == "lost" or status.failed) and status.entry.tickets.keys() <= later:
            found[place] = replace(status, state="resubmitted")
        later.update(status.entry.tickets)
    return found


def wait_for(look: Callable[[], list[JobStatus]], on_look: Callable[[list[JobStatus]], None]) -> list[JobStatus]:
    """Until no job is active. Raises BadCall if the scheduler stays silent, or the rest can never start."""
    began = answered = time.monotonic()
    while True:
        on_look(statuses := look())
        if not (active := [status for status in statuses if status.is_active]):
            return statuses
        if all(status.reason in HOPELESS_REASONS for status in active):
            job = active[0]
            raise BadCall(
                f"job {job.entry.id} cannot start as it was asked for ({job.reason}), and stays in the queue:"
                f" check --threads and --slurm, and cancel it with: {job.cancel_command}"
            )
        now = time.monotonic()
        silent = next((status for status in statuses if status.state == "unknown"), None)
        if silent is None:
            answered = now
        elif answered == began or now - answered > SECONDS_WITHOUT_ANSWER:
            raise NoAnswer(f"cannot wait for job {silent.entry.id}: {silent.reason}")
        # A shared controller should not be asked often.
        time.sleep(min(FIRST_PAUSE + (now - began) / 10, LONGEST_PAUSE))


def _statuses(ledger: Ledger) -> Iterator[JobStatus]:
    if (submission := ledger.submission()) is None:
        return
    notes = [ledger.note(place) for place in range(len(submission.jobs))]
    unended = [entry.id for entry, note in zip(submission.jobs, notes, strict=True) if not (note and note.has_ended)]
    seen = _sightings(ledger, submission, unended) if unended else {}
    for place, (entry, note) in enumerate(zip(submission.jobs, notes, strict=True)):
        # It may have ended while the scheduler was asked.
        note = note if note and note.has_ended else ledger.note(place)
        sighting = _judged(note, seen.get(entry.id), ledger, entry.id)
        yield JobStatus(ledger, submission, entry, sighting.state, sighting.reason, note)


def _sightings(ledger: Ledger, submission: Submission, jobs: Sequence[str]) -> dict[str, Sighting]:
    try:
        if submission.scheduler not in SCHEDULERS:
            raise NoAnswer(f"this specc has no cluster {submission.scheduler!r}")
        scheduler = SCHEDULERS[submission.scheduler]()
        if scheduler.site != submission.site:
            raise NoAnswer(f"it was submitted to {submission.site}, and this is {scheduler.site}")
        return scheduler.sightings(ledger, jobs)
    except NoAnswer as silence:
        return dict.fromkeys(jobs, Sighting("unknown", str(silence)))


def _judged(note: Note | None, seen: Sighting | None, ledger: Ledger, job: str) -> Sighting:
    if note and note.has_ended:
        return Sighting("lost" if note.trouble else "done", note.trouble)
    if seen and seen.state == "pending" and note:
        return Sighting("running")
    if seen and seen.reason != "killed":
        return seen
    # Slurm forgets a job within minutes of its end, and never knew why a process failed.
    if (log := _log_tail(ledger, job)) is None:
        if seen:
            return Sighting("lost", "it could not write its log: the nodes must share the results folder")
        return Sighting("lost", "cancelled before it started, or its node could not write here")
    if found := _SLURMS_LAST_WORDS.search(log):
        return Sighting("lost", _CAUSES.get(found[1], "cancelled"))
    if log and (note is None or "Traceback" in log):
        return Sighting("lost", f"failed: {log.splitlines()[-1]}")
    return Sighting("lost", "killed" if seen else "killed, or its node failed")


def _log_tail(ledger: Ledger, job: str) -> str | None:
    with suppress(OSError):
        return ledger.log(job).read_bytes()[-_LOG_TAIL_BYTES:].decode(errors="replace").strip()
    return None
