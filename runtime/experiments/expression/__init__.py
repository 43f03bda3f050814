"""Expression specs as experiments. Scoring loads no compiler, and only a worker or data files load NumPy."""

from collections.abc import Mapping

from specc.schema import ExpressionSpec, SpecFile

from ..interface import Case, Experiment, Listing, Platform, Variant
from .scoring import suite_scores

__all__ = ["FLAGS", "build", "listings", "load", "start", "suite_scores"]

FLAGS = frozenset({"frameworks", "mode", "dtype", "sizes", "diagnose"})


def load(file: SpecFile, spec: ExpressionSpec) -> Experiment:
    from .experiment import ExpressionExperiment

    return ExpressionExperiment(file, spec)


def listings() -> list[Listing]:
    return []


def start(case: Case) -> Platform:
    from . import variants

    return variants.start(case)


def build(case: Case) -> Mapping[str, Variant]:
    from . import variants

    return variants.build(case)
