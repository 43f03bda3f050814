"""specc status"""

import json
from pathlib import Path

import click

from .options import DEFAULT_OUTPUT, json_option


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=DEFAULT_OUTPUT)
@click.option("--wait", is_flag=True, help="Wait for the jobs to end, and exit 1 if one was lost or a case failed.")
@json_option
def status(folder: Path, wait: bool, as_json: bool) -> None:
    """Show which cluster jobs are pending, running, done and lost.

    FOLDER is a results folder or one of its runs.  [default: out]
    """
    from ..report.terminal import console, plain
    from ..results.model import FORMAT
    from .jobs import counts, folder_statuses, have_failed, print_jobs, print_losses

    jobs = folder_statuses(folder, wait)
    if as_json:
        click.echo(json.dumps({"format": FORMAT, "counts": counts(jobs), "jobs": [job.as_json() for job in jobs]}))
    elif jobs:
        print_jobs(jobs, console())
    else:
        console().print(plain(f"{folder} has no cluster jobs."), soft_wrap=True)
    print_losses(jobs, console(stderr=True))
    if wait and have_failed(jobs):
        click.get_current_context().exit(1)
