"""What a job does on its node: it makes its cases again there, and measures them as any run would."""

import os
import platform
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from specc.schema import SpecError, SpecFile

from ..errors import BadCall
from ..experiments import load_experiment
from ..experiments.interface import Options
from ..measure.interpreters import in_interpreters
from ..measure.runner import Job, Site, run_jobs
from ..report.summary import key_title, outcome
from ..results.finished import Finished, stamp_of
from ..results.machine import cluster_machine, this_machine, usable_cores
from ..results.store import RunFolder, read_results
from . import tickets
from .ledger import Ledger, Note
from .request import Request


@dataclass(frozen=True)
class Order:
    """All that the jobs of one run are told."""

    output: Path
    run: str
    working_folder: Path
    options: Options
    request: Request
    interpreters: Mapping[str, str]
    skip_existing: bool
    # For each job, its specs with the slot and the source of each case.
    shares: Sequence[Mapping[SpecFile, Mapping[str, str]]]

    def carry_out(self, place: int) -> None:
        # submitit ignores it, and a cancelled job would go on measuring.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # A set-up line may have left it.
        os.chdir(self.working_folder)
        folder = RunFolder(self.output, self.run)
        ledger, site = Ledger(folder.path), self._site()
        with self._turn():
            ledger.write_note(place, Note(self._node))
            jobs, troubles = self._jobs(place)
            finished = Finished(read_results(self.output).results if self.skip_existing else ())
            stamps, failed = [], 0
            for result in run_jobs(jobs, self.options, folder, lambda *_: None, finished, site):
                print(f"{key_title(result)}: {outcome(result)}")
                stamps += [stamp_of(result)] * (result.status != "skipped")
                failed += result.status not in ("ok", "skipped")
            trouble = "; ".join(troubles) or None
            ledger.write_note(place, Note(self._node, True, trouble, failed, [*stamps, *finished.found]))

    @property
    def _node(self) -> str:
        """As `--slurm nodelist` takes it."""
        return os.environ["SLURMD_NODENAME"] if self.request.cluster == "slurm" else platform.node()

    def _site(self) -> Site:
        from submitit import JobEnvironment

        machine = this_machine()
        if self.request.cluster == "slurm":
            machine = cluster_machine(f"{os.environ['SLURM_CLUSTER_NAME']}/{os.environ['SLURM_JOB_PARTITION']}")
        return Site(machine, self._node, JobEnvironment().job_id)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Local jobs all start at once, and must not measure at once."""
        if self.request.cluster != "local":
            yield
            return
        import fcntl

        with (self.output / ".local-jobs").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _jobs(self, place: int) -> tuple[list[Job], list[str]]:
        """Those that are what was submitted and fit the node, and what is amiss with the rest."""
        options, request = self.options, self.request
        jobs, troubles = [], []
        for file, wanted in self.shares[place].items():
            try:
                experiment = load_experiment(file)
                made = in_interpreters([(experiment, case) for case in experiment.cases(options)], self.interpreters)
            except (SpecError, BadCall, OSError) as error:
                troubles.append(f"{file.id} does not load on the node: {str(error).splitlines()[0]}")
                continue
            own = [case for _, case in made if wanted.get(tickets.slot(case, options, request)) == tickets.source(case)]
            if len(own) < len(wanted):
                troubles.append(f"{file.id} or one of its files changed after it was submitted")
            elif (threads := max(case.settings.threads for case in own)) > usable_cores():
                troubles.append(f"{file.id} needs {threads} threads, and the job has {usable_cores()} cores")
            else:
                jobs += [(experiment, case) for case in own]
        return jobs, troubles
