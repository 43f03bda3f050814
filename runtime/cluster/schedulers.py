"""Slurm and its stand-in on one machine: submitting through submitit, and asking what has become of the jobs."""

import io
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Literal, Protocol

import psutil

from ..errors import BadCall
from .ledger import Ledger
from .request import KEYS, Request

SECONDS_TO_ANSWER = 120
# Sites limit how many jobs a user may have in the queue.
DEFAULT_JOBS = 200
_NO_LIMIT_MINUTES = 10**7
_SECONDS_TO_DETACH = 10
_PYTHON = f"{shlex.quote(sys.executable)} -P"
_ENDINGS = {
    "CANCELLED": "cancelled",
    "TIMEOUT": "timed out",
    "DEADLINE": "timed out",
    "NODE_FAIL": "node failed",
    "BOOT_FAIL": "node failed",
    "OUT_OF_MEMORY": "out of memory",
    "PREEMPTED": "preempted",
    "FAILED": "killed",
}
# Slurm queues such a job all the same.
HOPELESS_REASONS = frozenset({"PartitionConfig", "PartitionTimeLimit", "DependencyNeverSatisfied"})
# Each would overrule a directive that every job needs.
_OVERRULING = ("JOB_NAME", "OUTPUT", "ERROR", "ARRAY_INX", "REQUEUE", "EXCLUSIVE", "WAIT", "CLUSTERS")

State = Literal["pending", "running", "done", "lost", "resubmitted", "unknown"]


class NoAnswer(BadCall):
    """The scheduler cannot be asked."""


@dataclass(frozen=True)
class Sighting:
    state: State
    reason: str | None = None


class Scheduler(Protocol):
    @property
    def site(self) -> str:
        """The name of the cluster that this host submits to."""

    def most_jobs(self, request: Request) -> int: ...

    def submit(self, ledger: Ledger, request: Request, task: Callable[[int], None], count: int) -> list[str]:
        """The ids of the jobs, each of which calls `task` with its place."""

    def sightings(self, ledger: Ledger, jobs: Sequence[str]) -> dict[str, Sighting]:
        """Of the jobs that it still knows."""

    def cancel_command(self, ledger: Ledger) -> str: ...


def _setup_lines(request: Request) -> list[str]:
    """A line that fails ends the job, which would otherwise measure other software than was meant."""
    failure = "{ echo 'a set-up line failed' >&2; exit 1; }"
    return [f"{{ eval {shlex.quote(line)} || {failure}; }}" for line in request.setup]


@contextmanager
def _with_variables(changes: Mapping[str, str | None]) -> Iterator[None]:
    """None hides a variable."""
    before = {name: os.environ.get(name) for name in changes}
    try:
        _set_variables(changes)
        yield
    finally:
        _set_variables(before)


def _set_variables(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _import_submitit() -> None:
    """Left to itself it configures logging, which closes every handler that the calling program has."""
    with _with_variables({"SUBMITIT_LOG_LEVEL": "NOCONFIG"}):
        import_module("submitit")


class Slurm:
    """It asks squeue and never sacct, so it needs no accounting database."""

    @cached_property
    def _config(self) -> Mapping[str, str]:
        return dict(re.findall(r"^(\w+) += (.*)$", _ask("scontrol", "show", "config"), re.MULTILINE))

    @property
    def site(self) -> str:
        return self._config.get("ClusterName", "")

    def most_jobs(self, request: Request) -> int:
        for program in ("sbatch", "srun"):
            _require(program)
        # A size of 0 turns arrays off.
        return min(request.count("jobs") or DEFAULT_JOBS, max(1, int(self._config.get("MaxArraySize", 1))))

    def submit(self, ledger: Ledger, request: Request, task: Callable[[int], None], count: int) -> list[str]:
        _import_submitit()
        import submitit
        from submitit.core.utils import FailedJobError, FailedSubmissionError

        given = {KEYS[name]: value for name, value in request.values.items()}
        executor = submitit.SlurmExecutor(ledger.folder, python=_PYTHON)
        executor.update_parameters(
            job_name=ledger.job_name,
            # submitit's own defaults, of which five minutes is one, give way to the site's.
            time=None,
            wckey=None,
            exclusive=request.is_exclusive or None,
            array_parallelism=request.count("parallel") or count,
            setup=_setup_lines(request),
            stderr_to_stdout=True,
            # The batch step has all of the job's CPUs, which a step of srun need not inherit.
            use_srun=False,
            # A second start would store its cases twice in one run.
            additional_parameters={"no-requeue": True, **{key.option: given[key] for key in given if key.option}},
        )
        hidden = [*(f"SBATCH_{name}" for name in _OVERRULING), *(key.variable for key in given if key.variable)]
        try:
            # submitit also prints the complaint that it raises.
            with _with_variables(dict.fromkeys(hidden)), redirect_stderr(io.StringIO()):
                return [job.job_id for job in executor.map_array(task, range(count))]
        except (FailedJobError, FailedSubmissionError) as refusal:
            raise BadCall(f"Slurm refused the jobs:\n{refusal}") from None

    def sightings(self, ledger: Ledger, jobs: Sequence[str]) -> dict[str, Sighting]:
        listing = _ask(
            *("squeue", "--noheader", "--all", "--array", "--states=all"),
            *(f"--name={ledger.job_name}", "--format=%i|%T|%r"),
        )
        return {job: _sighting(*rest) for job, *rest in re.findall(r"^(\S+?)\|(\w+)\|(.*)$", listing, re.MULTILINE)}

    def cancel_command(self, ledger: Ledger) -> str:
        return f"scancel --name {shlex.quote(ledger.job_name)}"


def _sighting(state: str, reason: str) -> Sighting:
    if state in _ENDINGS:
        return Sighting("lost", _ENDINGS[state])
    if state == "PENDING":
        return Sighting("pending", None if reason == "None" else reason)
    # A network file system may show a completed job's files late.
    return Sighting("running", None if state == "RUNNING" else state.lower())


def _require(program: str) -> None:
    if not shutil.which(program):
        raise NoAnswer(f"{program} is not on the path: use a login node of a Slurm cluster")


def _ask(*command: str) -> str:
    _require(command[0])
    # These would hide some of the jobs.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, timeout=SECONDS_TO_ANSWER)
    except subprocess.TimeoutExpired:
        raise NoAnswer(f"{command[0]} does not answer") from None
    if done.returncode:
        complaint = (done.stderr or done.stdout).decode(errors="replace").strip().rpartition("\n")[2]
        raise NoAnswer(f"{command[0]} failed: {complaint}")
    return done.stdout.decode(errors="replace")


class Local:
    """Background processes, whose ids are those of the jobs."""

    @property
    def site(self) -> str:
        return platform.node()

    def most_jobs(self, request: Request) -> int:
        if os.name != "posix":
            raise BadCall("--cluster local needs a POSIX shell")
        return request.count("jobs") or 1

    def submit(self, ledger: Ledger, request: Request, task: Callable[[int], None], count: int) -> list[str]:
        _import_submitit()
        import submitit

        gpus = os.environ.get("CUDA_VISIBLE_DEVICES")
        preamble = [
            # The jobs outlive the terminal, and hold none of its pipes.
            "trap '' INT HUP",
            f"exec </dev/null >>{shlex.quote(str(ledger.folder.absolute()))}/{ledger.log('$$').name} 2>&1",
            # submitit needs this shell to stay, and one with a trap to run does.
            "trap : EXIT",
            # It also hides every GPU.
            "unset CUDA_VISIBLE_DEVICES" if gpus is None else f"export CUDA_VISIBLE_DEVICES={shlex.quote(gpus)}",
            "export PYTHONSAFEPATH=1",
        ]
        executor = submitit.LocalExecutor(ledger.folder, python=_PYTHON)
        setup = [*preamble, *_setup_lines(request)]
        executor.update_parameters(timeout_min=_NO_LIMIT_MINUTES, stderr_to_stdout=True, setup=setup)
        jobs = [job.job_id for job in executor.map_array(task, range(count))]
        # Until its shell has opened the log, a job would still die with the terminal.
        deadline = time.monotonic() + _SECONDS_TO_DETACH
        while not all(ledger.log(job).exists() for job in jobs) and time.monotonic() < deadline:
            time.sleep(0.01)
        return jobs

    def sightings(self, ledger: Ledger, jobs: Sequence[str]) -> dict[str, Sighting]:
        alive = {}
        for job in jobs:
            with suppress(psutil.Error, ValueError):
                # Another process may have been given the id since.
                if ledger.run.name in " ".join(psutil.Process(int(job)).cmdline()):
                    alive[job] = Sighting("pending")
        return alive

    def cancel_command(self, ledger: Ledger) -> str:
        return f"pkill -f {shlex.quote('submitit.*' + ledger.run.name)}"


SCHEDULERS: dict[str, Callable[[], Scheduler]] = {"slurm": Slurm, "local": Local}
