"""The ratio of two times, and how sure it is.

A process has a speed of its own, from where its memory lies and when it ran. So the evidence is each worker's
median, and never the single samples.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean, median

from ...experiments.expression.statistics import student_quantile
from ..model import Result

CONFIDENCE = 0.95
# One worker cannot show how workers differ. Memory-bound NumPy code differs by about this much.
ASSUMED_SPREAD = 0.1
# Nor can the workers of one run show how runs differ, as a machine's clock rate drifts for minutes at a time.
ASSUMED_DRIFT = 0.02
# That of the median of normal samples, over that of their mean.
_MEDIAN_VARIANCE = math.pi / 2


@dataclass(frozen=True)
class Timing:
    """Of one variant in one result."""

    seconds: float
    # The logarithm of each worker's median. Empty where only a summary was stored.
    logs: dict[int, float]
    # Of the logarithm of `seconds`. None where nothing says how much it varies.
    variance: float | None
    schedule: str | None
    # The share of it that may be waiting for a core.
    waited: float = 0.0


@dataclass(frozen=True)
class Ratio:
    value: float
    # Of its logarithm.
    standard_error: float | None = None
    degrees_of_freedom: float = math.inf
    # The error that no worker shows, where the two times were not taken in turns.
    drift: float = ASSUMED_DRIFT * math.sqrt(2)

    def interval(self, confidence: float = CONFIDENCE) -> tuple[float, float] | None:
        if self.standard_error is None:
            return None
        tail = (1 - confidence) / 2
        margin = math.hypot(
            student_quantile(self.degrees_of_freedom, tail) * self.standard_error,
            student_quantile(math.inf, tail) * self.drift,
        )
        # Two workers that disagree give a margin with no meaning, and no finite exponential.
        factor = math.exp(min(margin, 100))
        return self.value / factor, self.value * factor


def timings(result: Result) -> dict[str, Timing]:
    if result.samples:
        waited = {name: record.waited or 1.0 for name, record in result.variants.items() if record.crowded}
        return {name: replace(_timing(result, name), waited=waited.get(name, 0.0)) for name in result.samples}
    return {
        metric.name.removesuffix(".time"): Timing(metric.value, {}, None, None)
        for metric in result.metrics
        if metric.name.endswith(".time") and metric.value > 0
    }


def _timing(result: Result, name: str) -> Timing:
    samples = result.samples[name]
    by_worker = defaultdict(list)
    for worker, seconds in zip(result.workers.get(name) or [0] * len(samples), samples, strict=True):
        by_worker[worker].append(seconds)
    logs = {worker: math.log(median(own)) for worker, own in by_worker.items()}
    if len(logs) > 1:
        seconds, spread = math.exp(fmean(logs.values())), _variance(list(logs.values())) / len(logs)
        return Timing(seconds, logs, spread, result.provenance.schedule)
    if len(samples) == 1:
        return Timing(samples[0], logs, None, None)
    within = _MEDIAN_VARIANCE * _variance(list(map(math.log, samples))) / len(samples)
    return Timing(median(samples), logs, ASSUMED_SPREAD**2 + within, None)


def _variance(values: list[float]) -> float:
    """`statistics.variance` works in fractions, which took most of a large comparison's time."""
    centre = fmean(values)
    return math.fsum([(value - centre) ** 2 for value in values]) / (len(values) - 1)


def time_ratio(before: Timing, after: Timing) -> Ratio:
    """After over before."""
    value = after.seconds / before.seconds
    if before.variance is None or after.variance is None:
        return Ratio(value)
    if before.schedule and before.schedule == after.schedule and before.logs.keys() == after.logs.keys():
        # Workers that took turns met the same drift, which their difference is free of.
        changes = [after.logs[worker] - before.logs[worker] for worker in before.logs]
        return Ratio(value, math.sqrt(_variance(changes) / len(changes)), len(changes) - 1, drift=0)
    total = before.variance + after.variance
    if len(before.logs) == len(after.logs) > 1:
        # With equal counts Student's test stands unequal spreads, and few workers need all of its degrees of freedom.
        return Ratio(value, math.sqrt(total), 2 * len(before.logs) - 2)
    # Welch's degrees of freedom. An assumed spread is no estimate, and takes none away.
    doubt = sum(
        spread**2 / (len(side.logs) - 1)
        for side, spread in ((before, before.variance), (after, after.variance))
        if len(side.logs) > 1
    )
    return Ratio(value, math.sqrt(total), total**2 / doubt if doubt else math.inf)
