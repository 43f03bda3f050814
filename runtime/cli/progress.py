"""Progress on standard error: a bar in a terminal, and a line for each case anywhere else."""

from collections.abc import Sequence

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.table import Column

from ..experiments.interface import Case, Options
from ..measure.runner import Job, run_jobs
from ..report.summary import key_title
from ..report.terminal import console, plain, styled_outcome
from ..results.finished import Finished
from ..results.model import Result
from ..results.store import RunFolder


def run_with_progress(
    jobs: Sequence[Job], options: Options, folder: RunFolder | None, finished: Finished
) -> list[Result]:
    errors = console(stderr=True)
    description = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    # Redrawing on a timer would take a core from the samples.
    bar = Progress(
        BarColumn(20),
        MofNCompleteColumn(),
        description,
        console=errors,
        auto_refresh=False,
        transient=True,
        expand=True,
        redirect_stdout=False,
        disable=not errors.is_terminal,
    )
    task = bar.add_task("", total=len(jobs))

    own_results = {case.identity() for _, case in jobs}
    # The jobs that have given a result. A series gives many, none with the key of its case.
    ended: set[object] = set()

    def on_step(case: Case, step: str) -> None:
        bar.update(task, completed=len(ended), description=plain(f"{key_title(case)}: {step}").plain, refresh=True)

    results = []
    with bar:
        for result in run_jobs(jobs, options, folder, on_step, finished):
            results.append(result)
            series = result.spec, result.settings.threads, result.settings.label
            ended.add(result.identity() if result.identity() in own_results else series)
            if not errors.is_terminal:
                errors.print(plain(f"[{len(ended)}/{len(jobs)}] {key_title(result)}:"), styled_outcome(result))
    return results
