"""Suite scores. Results with another framework or other settings never share a score."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from ..experiments import KINDS
from ..experiments.graph.scenarios.base import resolution_name
from ..experiments.interface import SelectiveScorer
from .model import Result, Score, Settings

# The feature set that each covers.
_VISION_SCORES = {"vision_score": "vision", "enhanced_vision_score": "enhanced_vision"}


def suite_scores(results: Iterable[Result]) -> list[Score]:
    suites: dict[tuple[str, str, Settings], list[Result]] = defaultdict(list)
    for result in results:
        if result.status == "ok":
            suites[result.kind, result.framework, result.settings].append(result)
    return [
        Score(name, framework, value, settings, score_coverage(suite, name))
        for (_, framework, settings), suite in suites.items()
        for name, value in _scores(suite).items()
    ]


def score_coverage(suite: Sequence[Result], score: str) -> list[str]:
    if score in _VISION_SCORES and suite[0].imported:
        return sorted(_imported_rates(suite, score))
    scorer = KINDS[suite[0].kind]
    return scorer.score_coverage(suite, score) if isinstance(scorer, SelectiveScorer) else []


def _scores(suite: Sequence[Result]) -> dict[str, float]:
    scores = KINDS[suite[0].kind].suite_scores(suite)
    if not suite[0].imported:
        return scores
    # openvx-mark measures only half of its ingredients.
    scores.pop("adjusted_framework_score", None)
    rates = {score: _imported_rates(suite, score) for score in _VISION_SCORES}
    return scores | {score: geometric_mean(own.values()) for score, own in rates.items() if own}


def _imported_rates(suite: Sequence[Result], score: str) -> dict[str, float]:
    """The file says which feature set a case is in."""
    return {
        f"{result.spec} {resolution_name(result.case)}": rate
        for result in suite
        if result.about.feature_set == _VISION_SCORES[score] and result.settings.mode == "graph"
        if (rate := result.metric("megapixels_per_sec"))
    }
