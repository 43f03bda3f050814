"""A worker's view of a graph's case: its engine, and the variants of its scenario."""

import atexit
from contextlib import ExitStack
from pathlib import Path

from specc.compiler import check_graph
from specc.compiler.targets.engine import Engine
from specc.compiler.targets.openvx import OpenVxEngine
from specc.compiler.vision.checker import build_graph
from specc.schema import SpecError

from ...errors import CaseFailure
from ..interface import Case, Platform
from .engines import engine_of
from .experiment import spec_digest
from .scenarios import SCENARIOS
from .scenarios.base import resolution_of
from .scenarios.throughput import THROUGHPUT
from .stage import Stage
from .variants import Trial, as_case_failures

# A worker serves one engine with one set of settings.
_started: list[Engine] = []
# What the last case made.
_cleanup = ExitStack()
atexit.register(_cleanup.close)


def start(case: Case) -> Platform:
    with as_case_failures():
        _cleanup.close()
        if not _started:
            engine = engine_of(case)
            engine.start(case.settings.threads)
            _started.append(engine)
        (engine,) = _started
        if isinstance(engine, OpenVxEngine):
            # Each case gets a context of its own, and none of the last one's state.
            _cleanup.callback(engine.close)
        return Platform(engine.versions(), engine.threads_in_effect())


def build(case: Case) -> dict[str, Trial]:
    path, (engine,) = Path(case.path), _started
    spec = check_graph(path)
    if spec_digest(path, spec) != case.digest:
        raise CaseFailure("error", "the spec or one of its files changed after the run began")
    try:
        graph = build_graph(spec, resolution_of(case.case) or spec.resolutions[0])
    except SpecError as error:
        raise CaseFailure("skipped", f"it cannot exist at this size: {error.faults[0].message}") from None
    stage = Stage(engine, graph, case.case, case.seed, _cleanup, spec.inputs)
    with as_case_failures():
        variants = SCENARIOS[str(case.case["scenario"])].set_up(stage)
    for name, variant in variants.items():
        variant.name, variant.record.framework = name, engine.name
        variant.warm_ups = case.details.get("warmup", 0)
        # Some of the other scenarios' calls are too short to time one by one.
        if case.details.get("single_calls") and case.case["scenario"] == THROUGHPUT.name:
            variant.single_use = True
    next(iter(variants.values())).record.caveats += stage.skipped
    return variants
