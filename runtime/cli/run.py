"""specc run"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import BadCall
from .completion import complete_frameworks, complete_paths, complete_slurm_keys
from .graph_options import graph_options
from .inline import formula_option
from .options import (
    DEFAULT_OUTPUT,
    device_option,
    dtype_option,
    json_option,
    parse_counts,
    parse_frameworks,
    parse_names,
    root_option,
    size_option,
    url_root_option,
)
from .render import render_folder

if TYPE_CHECKING:
    from ..results.model import Result

# Of each result, what `--json` prints. The stored file has the rest.
PRINTED_FIELDS = (
    *("spec", "kind", "framework", "case", "settings", "fingerprint"),
    *("status", "message", "checked", "verdict", "verdicts", "findings", "samples", "metrics", "imported", "node"),
)


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", shell_complete=complete_paths)
@formula_option
@click.option(
    "--framework",
    "frameworks",
    multiple=True,
    callback=parse_frameworks,
    shell_complete=complete_frameworks,
    metavar="F[:MODE],...",
    help="The frameworks to test; `specc list` shows them.  [default: numpy; halide for graphs]",
)
@click.option(
    "--mode",
    type=str.lower,
    metavar="MODE",
    help="The mode of each framework that has it; for graphs, graph, immediate or both.",
)
@device_option
@dtype_option
@click.option(
    "--threads", multiple=True, callback=parse_counts, metavar="N,...", help="[default: 1 for expressions, else all]"
)
@size_option
@click.option("--repeats", type=click.IntRange(1), help="Time this many rounds, instead of stopping once sure.")
@click.option(
    "--workers",
    type=click.IntRange(1),
    help="Spread each case over this many fresh processes.  [default: up to 5 for functions, 5 if interleaved, else 1]",
)
@click.option(
    "--python",
    "pythons",
    multiple=True,
    metavar="PROGRAM",
    help="Run in this interpreter or virtual environment. Give it again for another, and their rounds interleave.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="For inputs and the order of turns.  [default: 0]")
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
@click.option(
    "--implementation",
    "implementations",
    multiple=True,
    callback=parse_names,
    metavar="NAME,...",
    help="Of function benchmarks, run only these.",
)
@click.option(
    "-r",
    "--resources",
    multiple=True,
    callback=parse_names,
    metavar="NAME,...",
    help="What this machine offers to implementations that require it, such as gpu.",
)
@graph_options
@click.option("-s", "--skip-existing", is_flag=True, help="Run only what is missing, failed or out of date.")
@click.option("--verify-only", is_flag=True, help="Check outputs; time and store nothing.")
@click.option("--run-only", is_flag=True, help="Store results, and write no pages.")
@click.option("--plot-only", is_flag=True, help="Write the pages of stored results, and run nothing.")
@click.option(
    "--cluster",
    type=click.Choice(["slurm", "local"], case_sensitive=False),
    help="Send the work out as a job array; local runs the jobs in the background here.",
)
@click.option(
    "--slurm",
    multiple=True,
    metavar="KEY=VALUE",
    shell_complete=complete_slurm_keys,
    help="For the jobs, such as partition, account, time, gpus or setup. Give it again for each.",
)
@click.option("--no-wait", is_flag=True, help="Exit once the jobs are submitted; `specc status` follows them.")
@url_root_option
@root_option
@json_option
def run(plot_only: bool, as_json: bool, **flags: Any) -> None:
    """Check, time, score, store and render specs.

    With no PATH, every spec under the root runs. A word that is no path selects the specs whose id holds it.
    """
    from ..report.terminal import console, plain, print_checks, print_messages
    from ..report.views import print_results
    from .jobs import print_losses
    from .steps import Ran, RunCall

    call, errors = RunCall.of(flags), console(stderr=True)
    others = {"run-only": call.run_only, "verify-only": call.options.verify_only, "cluster": call.request}
    if plot_only and (clash := next(filter(others.get, others), None)):
        raise BadCall(f"--plot-only runs nothing, so it cannot go with --{clash}")
    ran = Ran() if plot_only else call.measure()
    results = ran.results
    if plot_only:
        errors.print(plain(f"Report: {render_folder(call.output, call.url_root, must_be_whole=True)}"), soft_wrap=True)

    if as_json:
        jobs = [job.as_json() for job in ran.jobs] if call.request else None
        click.echo(results_document(results, ran.path.name if ran.path else None, jobs, ran.whole))
    elif call.options.verify_only:
        print_checks(results, console())
    else:
        print_results(ran.whole if results else [], console())
    print_messages(results, errors)
    print_losses(ran.jobs, errors)
    if busy := sum(result.provenance.busy for result in results if result.samples):
        errors.print(f"Other programs were using the machine during {busy} of the {len(results)} results.")
    if ran.was_up_to_date:
        errors.print("Nothing to run: every result is up to date.")
    if report := call.render(ran):
        errors.print(plain(f"\nReport: {report}"), soft_wrap=True)
    if ran.path and any(result.provenance.side for result in results):
        errors.print(plain(f"Side by side: specc compare {ran.path}"), soft_wrap=True)
    if ran.has_failed:
        click.get_current_context().exit(1)


def results_document(
    results: "list[Result]",
    run: str | None,
    jobs: list[dict[str, object]] | None = None,
    scored: "list[Result] | None" = None,
) -> str:
    from ..experiments.graph.overview import coverage, scaling
    from ..results.model import FORMAT
    from ..results.scores import suite_scores

    printed = [{name: fields[name] for name in PRINTED_FIELDS} for fields in map(asdict, results)]
    scored = scored or results
    scores = [asdict(score) for score in suite_scores(result for result in scored if result.metrics)]
    document = {"format": FORMAT, "run": run, "results": printed, "scores": scores}
    if covered := coverage(scored):
        document |= {"coverage": list(map(asdict, covered)), "scaling": list(map(asdict, scaling(scored)))}
    return json.dumps(document if jobs is None else document | {"jobs": jobs})
