"""Suite scores. Results with another framework, machine or other settings never share a score."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from ..experiments import KINDS
from ..experiments.interface import SelectiveScorer
from .model import Machine, Result, Score, Settings


def suite_scores(results: Iterable[Result]) -> list[Score]:
    suites: dict[tuple[str, str, Settings, Machine | None], list[Result]] = defaultdict(list)
    for result in results:
        if result.status == "ok":
            suites[result.kind, result.framework, result.settings, result.provenance.machine].append(result)
    return [
        Score(name, framework, value, settings, score_coverage(suite, name), machine.host if machine else None)
        for (kind, framework, settings, machine), suite in suites.items()
        for name, value in KINDS[kind].suite_scores(suite).items()
    ]


def score_coverage(suite: Sequence[Result], score: str) -> list[str]:
    scorer = _selective_scorer(suite[0].kind)
    return scorer.score_coverage(suite, score) if scorer else []


@cache
def _selective_scorer(kind: str) -> SelectiveScorer | None:
    """Testing for a protocol is slow, and a sweep has scores at each of its points."""
    return scorer if isinstance(scorer := KINDS[kind], SelectiveScorer) else None
