"""From the arguments of `specc run` to its jobs. Whatever would select nothing is an error."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from specc.schema import find_specs

from ..errors import BadCall
from ..experiments import load_experiment
from ..experiments.graph.engines import mode_applies
from ..experiments.graph.experiment import GraphExperiment
from ..experiments.graph.selection import is_filtered, require_known_filters
from ..experiments.interface import Experiment, Options, require_known_sizes
from ..experiments.series import Series
from ..measure.interpreters import in_interpreters, labelled_interpreters
from ..measure.runner import Job
from ..results.machine import usable_cores
from .errors import for_every
from .inline import inline_spec
from .options import require_flags_apply


def checked_options(flags: Mapping[str, Any], runs_here: bool = True) -> Options:
    options = _with_synonyms(Options(**flags))
    if not 0 < options.timeout < math.inf:
        raise BadCall(f"--timeout takes a positive number of seconds, not {options.timeout:g}")
    if runs_here and max(options.threads, default=1) > usable_cores():
        raise BadCall(f"--threads {max(options.threads)} is more than the {usable_cores()} cores that can be used")
    if options.workers and options.repeats and options.repeats < options.workers:
        raise BadCall(f"--repeats {options.repeats} leaves some of --workers {options.workers} without a round")
    return options


def _with_synonyms(options: Options) -> Options:
    """openvx-mark's flags, as the general ones that they stand for."""
    sizes = {name: [extent] for name, extent in (("width", options.width), ("height", options.height)) if extent}
    for name in sizes.keys() & options.sizes.keys():
        raise BadCall(f"--{name} and --size {name} both set the {name}: give one")
    if options.iterations and options.repeats:
        raise BadCall("--iterations and --repeats both set the number of samples: give one")
    return replace(options, sizes={**options.sizes, **sizes}, repeats=options.iterations or options.repeats)


def select_jobs(
    paths: Sequence[str], root: Path | None, output: Path, options: Options, formula: str | None = None
) -> list[Job]:
    """With a formula, the paths are its operands."""
    if formula is None:
        files = find_specs(paths, root=root, exclude=[output], substrings=True)
    else:
        files = [inline_spec(formula, paths)]
    experiments = for_every(files, load_experiment)
    require_flags_apply(vars(options), [experiment.kind for experiment in experiments])
    _require_known_implementations(experiments, options)
    experiments = _filtered(experiments, options)
    # In a suite, a graph that cannot exist at an asked size is skipped.
    if len(experiments) == 1 and isinstance(experiments[0], GraphExperiment):
        experiments[0].require_fit(options)
    cases = for_every(experiments, lambda experiment: experiment.cases(options))
    jobs = [(experiment, case) for experiment, own in zip(experiments, cases, strict=True) for case in own]
    _require_frameworks_apply(experiments, jobs, options)
    if options.chain_depths and jobs and all("depths" not in case.case for _, case in jobs):
        raise BadCall("--framework-chain-depths affects no spec here: none has the scenario verify_chain")
    require_known_sizes(options.sizes, {name for _, case in jobs for name in case.case})
    if not jobs:
        raise BadCall("these flags leave no case to run")
    return in_interpreters(jobs, labelled_interpreters(options.pythons))


def _require_known_implementations(experiments: Sequence[Experiment], options: Options) -> None:
    if options.implementations:
        known = {rival.name for each in experiments if isinstance(each, Series) for rival in each.rivals(options)}
        for name in options.implementations:
            if name not in known:
                raise BadCall(f"there is no implementation {name!r}: choose from {', '.join(sorted(known))}")


def _filtered(experiments: list[Experiment], options: Options) -> list[Experiment]:
    """Only graph specs have feature sets, categories and kernels, so a filter on those leaves out the rest."""
    if not is_filtered(options):
        return experiments
    graphs = [each for each in experiments if isinstance(each, GraphExperiment)]
    require_known_filters([tags for graph in graphs for tags in graph.tags().values()], options)
    return list(graphs)


def _require_frameworks_apply(experiments: Sequence[Experiment], jobs: Sequence[Job], options: Options) -> None:
    """Each kind passes over the frameworks that only another kind has."""
    if not jobs and is_filtered(options):
        return
    kinds = " and ".join(sorted({experiment.kind for experiment in experiments}))
    for name, _ in options.frameworks:
        if all(case.framework != name for _, case in jobs):
            raise BadCall(f"--framework {name} affects no spec here: it does not run {kinds} specs")
    if options.mode and not any(mode_applies(options.mode, case) for _, case in jobs):
        raise BadCall(f"--mode {options.mode} applies to no framework here: `specc list` shows their modes")
