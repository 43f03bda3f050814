"""Suite scores. Results with another framework or other settings never share a score."""

from collections import defaultdict
from collections.abc import Iterable

from ..experiments import KINDS
from .model import Result, Score, Settings


def suite_scores(results: Iterable[Result]) -> list[Score]:
    suites: dict[tuple[str, str, Settings], list[Result]] = defaultdict(list)
    for result in results:
        if result.status == "ok":
            suites[result.kind, result.framework, result.settings].append(result)
    return [
        Score(name, framework, value, settings)
        for (kind, framework, settings), suite in suites.items()
        for name, value in KINDS[kind].suite_scores(suite).items()
    ]
