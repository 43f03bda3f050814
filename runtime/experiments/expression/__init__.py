"""Expression specs as experiments. Only a worker, or a spec with data files, loads NumPy."""

from collections.abc import Mapping

from specc.schema import ExpressionSpec, SpecFile

from ..interface import Case, Experiment, Listing, Platform, Variant
from .experiment import ExpressionExperiment
from .scoring import suite_scores

__all__ = ["FLAGS", "build", "listings", "load", "start", "suite_scores"]

FLAGS = frozenset({"frameworks", "mode", "dtype", "sizes", "diagnose"})


def load(file: SpecFile, spec: ExpressionSpec) -> Experiment:
    return ExpressionExperiment(file, spec)


def listings() -> list[Listing]:
    return []


def start(case: Case) -> Platform:
    from . import variants

    return variants.start(case)


def build(case: Case) -> Mapping[str, Variant]:
    from . import variants

    return variants.build(case)
