"""The scores: equal-weight geometric means, over every case that has one of their figures."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import geometric_mean

from specc.compiler.targets.engine import IMMEDIATE_MODE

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
# Each has the score `<feature set>_score`, of MP/s, and `<feature set>_score.<category>` for each of its categories.
KERNEL_SETS = ("vision", "enhanced_vision")
RATE = "megapixels_per_sec"

# By score, and then by what each figure is of.
Terms = dict[str, dict[str, float]]


def case_name(result: Result) -> str:
    return f"{result.spec} {resolution_name(result.case)}".strip()


def _rates(results: Sequence[Result]) -> Terms:
    terms: Terms = defaultdict(dict)
    # A copy of a shipped spec is the same benchmark, and counts once.
    distinct = {(each.about.name, resolution_name(each.case)): each for each in results if each.metric(RATE)}
    for result in distinct.values():
        about, rate = result.about, result.metric(RATE)
        if rate and about.feature_set in KERNEL_SETS and result.settings.mode != IMMEDIATE_MODE:
            score = f"{about.feature_set}_score"
            for name in (score, f"{score}.{about.category}") if about.category else (score,):
                terms[name][case_name(result)] = rate
    return dict(sorted(terms.items(), key=lambda item: (item[0].startswith("enhanced"), item[0])))


def _ratios(results: Sequence[Result]) -> Terms:
    # openvx-mark measures only half of the adjusted score's ingredients.
    scores = ["framework_score"] if any(result.imported for result in results) else INGREDIENTS
    return {
        score: {
            f"{case_name(result)} {metric.name}": metric.value
            for result in results
            for metric in result.metrics
            if metric.name in INGREDIENTS[score]
        }
        for score in scores
    }


def _terms(results: Sequence[Result]) -> Terms:
    return _rates([result for result in results if result.about.feature_set]) | _ratios(results)


def suite_scores(results: Sequence[Result]) -> dict[str, float]:
    return {score: geometric_mean(terms.values()) for score, terms in _terms(results).items() if terms}


def score_coverage(results: Sequence[Result], score: str) -> list[str]:
    return sorted(_terms(results).get(score, ()))
