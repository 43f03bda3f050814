"""specc run"""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from specc.schema import find_specs

from ..errors import BadCall
from .errors import for_every
from .options import (
    DEFAULT_OUTPUT,
    device_option,
    dtype_option,
    json_option,
    parse_counts,
    parse_frameworks,
    require_flags_apply,
    root_option,
    size_option,
)
from .render import render_folder

# Of each result, what `--json` prints. The stored file has the rest.
PRINTED_FIELDS = (
    *("spec", "kind", "framework", "case", "settings", "fingerprint"),
    *("status", "message", "verdict", "verdicts", "findings", "samples", "metrics"),
)


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option(
    "--framework",
    "frameworks",
    multiple=True,
    callback=parse_frameworks,
    metavar="F[:MODE],...",
    help="The frameworks to test; `specc list` shows them.  [default: numpy]",
)
@click.option("--mode", type=str.lower, metavar="MODE", help="The mode of each framework that has it.")
@device_option
@dtype_option
@click.option("--threads", multiple=True, callback=parse_counts, metavar="N,...", help="[default: 1]")
@size_option
@click.option("--repeats", type=click.IntRange(1), help="Time this many rounds, instead of stopping once sure.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For operands and the order of turns.  [default: 0]")
@click.option("--cache", type=click.Choice(["warm", "cold"], case_sensitive=False), default="warm", show_default=True)
@click.option("--label", help="Keeps these results apart from others with the same settings.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_OUTPUT,
    show_default=True,
    help="The results folder.",
)
@click.option(
    "--timeout",
    type=float,
    default=600,
    show_default=True,
    metavar="SECONDS",
    help="Bounds one call of one variant.",
)
@click.option("--diagnose", is_flag=True, help="Say which optimisations the framework misses, and what each is worth.")
@root_option
@json_option
def run(paths: tuple[str, ...], output: Path, root: Path | None, as_json: bool, **flags: Any) -> None:
    """Check, time, score, store and render specs."""
    from ..experiments import load_experiment
    from ..experiments.interface import Options, require_known_sizes
    from ..report.terminal import console, plain, print_messages
    from ..report.views import print_results
    from ..results.machine import usable_cores
    from ..results.model import FORMAT
    from ..results.scores import suite_scores
    from ..results.store import RunFolder
    from .progress import run_with_progress

    options = Options(**flags)
    if not 0 < options.timeout < math.inf:
        raise BadCall(f"--timeout takes a positive number of seconds, not {options.timeout:g}")
    if max(options.threads, default=1) > usable_cores():
        raise BadCall(f"--threads {max(options.threads)} is more than the {usable_cores()} cores that can be used")
    experiments = for_every(find_specs(paths, root=root, exclude=[output]), load_experiment)
    require_flags_apply(flags, [experiment.kind for experiment in experiments])
    cases = for_every(experiments, lambda experiment: experiment.cases(options))
    jobs = [(experiment, case) for experiment, own in zip(experiments, cases, strict=True) for case in own]
    require_known_sizes(options.sizes, {name for _, case in jobs for name in case.case})

    folder = RunFolder(output)
    results = run_with_progress(jobs, options, folder)
    if as_json:
        printed = [{name: fields[name] for name in PRINTED_FIELDS} for fields in map(asdict, results)]
        scores = [asdict(score) for score in suite_scores(results)]
        click.echo(json.dumps({"format": FORMAT, "run": folder.name, "results": printed, "scores": scores}))
    else:
        print_results(results, console())
    print_messages(results, console(stderr=True))
    console(stderr=True).print(plain(f"\nReport: {render_folder(output)}"), soft_wrap=True)

    statuses = {result.status for result in results}
    if statuses - {"skipped"} != {"ok"}:
        click.get_current_context().exit(1)
