"""What a run keeps of its jobs, in runs/<run>/jobs/ beside submitit's scripts and logs."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

from ..errors import BadCall
from ..records import from_json
from ..results.store import write_atomically

JOBS_FOLDER = "jobs"
_SUBMISSION = "submission"

Record = TypeVar("Record")


@dataclass(frozen=True)
class JobEntry:
    id: str
    # For people: the specs and points that it measures.
    titles: list[str]
    # The terms of each case, by its slot: see `tickets`.
    tickets: dict[str, str]


@dataclass(frozen=True)
class Submission:
    """Written once, by the submitting process."""

    scheduler: str
    # The cluster's name, or the host's.
    site: str
    created: str
    # A digest of what was installed.
    software: str
    jobs: list[JobEntry]


@dataclass(frozen=True)
class Note:
    """Written by a job, when it starts and when it ends."""

    node: str
    has_ended: bool = False
    # Why it left some of its cases out.
    trouble: str | None = None
    failed: int = 0
    # The stamp of each result that it stored or found up to date, but for those that were skipped.
    stamps: list[str] = field(default_factory=list)


class Ledger:
    def __init__(self, run: Path) -> None:
        self.run = run
        self.folder = run / JOBS_FOLDER

    @property
    def job_name(self) -> str:
        return f"specc-{self.run.name}"

    def log(self, job: str) -> Path:
        """submitit chooses the name."""
        return self.folder / f"{job}_0_log.out"

    def submission(self) -> Submission | None:
        return self._read(Submission, _SUBMISSION)

    def note(self, place: int) -> Note | None:
        return self._read(Note, f"{place}.note")

    def write_submission(self, submission: Submission) -> None:
        write_atomically(self.folder / _SUBMISSION, json.dumps(asdict(submission)))

    def write_note(self, place: int, note: Note) -> None:
        write_atomically(self.folder / f"{place}.note", json.dumps(asdict(note)))

    def _read(self, record_type: type[Record], name: str) -> Record | None:
        path = self.folder / name
        try:
            return from_json(record_type, json.loads(path.read_bytes()))
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise BadCall(f"{path} is damaged ({error}): delete {self.folder}, which holds no results") from None


def ledgers_in(folder: Path) -> list[Ledger]:
    """Of a results folder, or of one run."""
    found = [*folder.glob(f"runs/*/{JOBS_FOLDER}/{_SUBMISSION}"), *folder.glob(f"{JOBS_FOLDER}/{_SUBMISSION}")]
    return [Ledger(path.parent.parent) for path in sorted(found)]
