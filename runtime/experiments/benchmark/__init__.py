"""Function benchmarks as experiments. Only a worker loads NumPy, or any of the benchmark's code."""

from collections.abc import Mapping

from specc.schema import BenchmarkSpec, SpecFile

from ...results.model import Point
from ..interface import Case, Experiment, Listing, Platform, Variant
from .experiment import BenchmarkExperiment
from .scoring import score_coverage, suite_scores

__all__ = ["FLAGS", "build", "listings", "load", "score_coverage", "seek", "start", "suite_scores"]

FLAGS = frozenset({"implementations"})


def load(file: SpecFile, spec: BenchmarkSpec) -> Experiment:
    return BenchmarkExperiment(file, spec)


def listings() -> list[Listing]:
    return []


def start(case: Case) -> Platform:
    from .session import session_of

    return session_of(case).platform


def seek(case: Case, index: int) -> Point | None:
    from .session import session_of

    return session_of(case).seek(index)


def build(case: Case) -> Mapping[str, Variant]:
    from .session import session_of

    return session_of(case).variants()
