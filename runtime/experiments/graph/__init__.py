"""Graph specs as experiments. Only a worker loads NumPy or an engine's library."""

from collections.abc import Mapping

from specc.schema import GraphSpec, SpecFile

from ..interface import Case, Experiment, Listing, Platform, Variant
from .experiment import GraphExperiment
from .listing import engine_listing, kernel_listing, scenario_listing
from .scores import score_coverage, suite_scores

__all__ = ["FLAGS", "build", "listings", "load", "score_coverage", "start", "suite_scores"]

FLAGS = frozenset(
    {"frameworks", "mode", "sizes", "resolutions", "openvx_libraries", "chain_depths"}
    | {"feature_sets", "categories", "kernels", "iterations", "warmup", "width", "height"}
)


def load(file: SpecFile, spec: GraphSpec) -> Experiment:
    return GraphExperiment(file, spec)


def listings() -> list[Listing]:
    return [scenario_listing(), kernel_listing(), engine_listing()]


def start(case: Case) -> Platform:
    from . import session

    return session.start(case)


def build(case: Case) -> Mapping[str, Variant]:
    from . import session

    return session.build(case)
