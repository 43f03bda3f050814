"""The Framework Scores: equal-weight geometric means of a few ratios, over every case that has them."""

from collections.abc import Sequence
from statistics import geometric_mean

from ...results.model import Result
from .scenarios.base import resolution_name

INGREDIENTS = {
    # openvx-mark's own.
    "framework_score": ("graph_speedup", "virtual_dividend", "parallelism_efficiency", "concurrency_speedup"),
    # Each of these is 1 on a runtime that just runs its nodes in order.
    "adjusted_framework_score": (
        "adjusted_graph_speedup",
        "virtual_dividend",
        "adjusted_parallelism_speedup",
        "concurrency_speedup",
    ),
}


def _terms(results: Sequence[Result], score: str) -> dict[str, float]:
    return {
        f"{result.spec} {resolution_name(result.case)} {metric.name}": metric.value
        for result in results
        for metric in result.metrics
        if metric.name in INGREDIENTS[score]
    }


def suite_scores(results: Sequence[Result]) -> dict[str, float]:
    return {score: geometric_mean(terms.values()) for score in INGREDIENTS if (terms := _terms(results, score))}


def score_coverage(results: Sequence[Result], score: str) -> list[str]:
    return sorted(_terms(results, score))
