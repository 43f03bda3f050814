"""Expression specs as experiments. Only a worker, or a spec with data files, loads NumPy."""

from collections.abc import Mapping

from ..interface import Case, Platform, Variant
from .experiment import ExpressionExperiment
from .scoring import suite_scores

__all__ = ["ExpressionExperiment", "build", "start", "suite_scores"]


def start(case: Case) -> Platform:
    from . import variants

    return variants.start(case)


def build(case: Case) -> Mapping[str, Variant]:
    from . import variants

    return variants.build(case)
