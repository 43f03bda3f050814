"""Speed-ups over the baseline, and how many samples they need."""

import math
import sys
from collections.abc import Sequence
from functools import cache
from statistics import geometric_mean, median

from ...measure.timer import SHORTEST_SAMPLE
from ...results.model import Metric, Point, Result
from ...units import format_point
from ..interface import Assessment, Round

# An implementation is sampled until its time is known this well, or it has had its share of seconds on the input.
PRECISION = 0.02
SECONDS_TO_SPEND = 0.1
# A few quick samples can agree by chance.
ROUNDS_TO_TRUST = 8
CONFIDENCE = 0.95


def median_interval(samples: Sequence[float]) -> tuple[float, float]:
    """The two samples that hold the true median with 95% confidence. Of fewer than six, their range."""
    ordered, outside = sorted(samples), _outside_interval(len(samples))
    return ordered[outside], ordered[-1 - outside]


@cache
def _outside_interval(count: int) -> int:
    """How many samples lie beyond each end, from the binomial distribution of the sign test."""
    outside, ways = 0, 1 + count
    while ways / 2**count <= (1 - CONFIDENCE) / 2:
        outside += 1
        ways += math.comb(count, outside + 1)
    return outside


def throughput(point: Point, seconds: float) -> float | None:
    x = point.get("x")
    return x / seconds if isinstance(x, int | float) and abs(x) < sys.float_info.max * seconds else None


class SpeedupJudge:
    def __init__(self, baseline: str, point: Point) -> None:
        self._baseline = baseline
        self._point = point

    def in_doubt(self, rounds: Sequence[Round]) -> list[str]:
        return [name for name, samples in _by_name(rounds).items() if _is_worth_another(samples)]

    def assess(self, rounds: Sequence[Round], fixed_count: bool) -> Assessment:
        times = {name: median(samples) for name, samples in _by_name(rounds).items()}
        metrics = []
        for name, seconds in times.items():
            if self._baseline in times:
                metrics.append(Metric(f"{name}.speedup", times[self._baseline] / seconds, "×", True))
            if (rate := throughput(self._point, seconds)) is not None:
                metrics.append(Metric(f"{name}.throughput", rate, "x/s", True))
        return Assessment(metrics)


def _by_name(rounds: Sequence[Round]) -> dict[str, list[float]]:
    samples: dict[str, list[float]] = {}
    for times in rounds:
        for name, seconds in times.items():
            samples.setdefault(name, []).append(seconds)
    return samples


def _is_worth_another(samples: Sequence[float]) -> bool:
    if sum(max(seconds, SHORTEST_SAMPLE) for seconds in samples) >= SECONDS_TO_SPEND:
        return False
    low, high = median_interval(samples)
    return len(samples) < ROUNDS_TO_TRUST or high - low > 2 * PRECISION * median(samples)


def _speedups(results: Sequence[Result]) -> dict[str, float]:
    return {
        f"{result.spec} {format_point(result.case)}": speedup
        for result in results
        if result.checked and (speedup := result.metric("speedup") or 0) > 0
    }


def suite_scores(results: Sequence[Result]) -> dict[str, float]:
    speedups = _speedups(results)
    return {"mean_speedup": geometric_mean(speedups.values())} if speedups else {}


def score_coverage(results: Sequence[Result], score: str) -> list[str]:
    """An input that an implementation got wrong is not in its mean, so two means may cover different inputs."""
    return sorted(_speedups(results))
