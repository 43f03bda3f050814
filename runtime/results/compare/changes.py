"""What changed in one case between two sides, and whether it is a regression."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ..model import Metric, Result
from .ratios import CONFIDENCE, Ratio, Timing, time_ratio, timings

Outcome = Literal["regression", "slower", "faster", "no change", "cannot tell"]
Direction = Literal["better", "worse", "same"]
Interval = tuple[float, float] | None

# Each is some amount of work over a variant's time.
_RATES = ("throughput", "megapixels_per_sec", "gflops")
# Beyond this share, what is left of a time is lost in the error of the share.
_ALL_WAITING = 0.85


@dataclass(frozen=True)
class TimeChange:
    variant: str
    before: float
    after: float
    ratio: float
    interval: Interval
    outcome: Outcome


@dataclass(frozen=True)
class MetricChange:
    name: str
    unit: str
    higher_is_better: bool
    before: float
    after: float
    # None unless both are positive.
    ratio: float | None
    interval: Interval
    direction: Direction


@dataclass(frozen=True)
class CaseChange:
    before: Result
    after: Result
    threshold: float
    times: list[TimeChange]
    # What the case counts as in a geometric mean.
    headline: Ratio | None
    metrics: list[MetricChange]
    regressions: list[str]

    @property
    def checked(self) -> bool:
        return self.before.checked and self.after.checked


def timed_variants(before: Result, after: Result) -> dict[str, tuple[Timing, Timing]]:
    if before.status != "ok" or after.status != "ok":
        return {}
    ours, theirs = timings(before), timings(after)
    if list(ours) == [before.framework] and list(theirs) == [after.framework]:
        return {after.framework: (ours[before.framework], theirs[after.framework])}
    return {name: (ours[name], theirs[name]) for name in ours if name in theirs}


def case_change(before: Result, after: Result, default_threshold: float, tests: int) -> CaseChange:
    """`tests` is the number of times in the whole comparison."""
    threshold = default_threshold if after.about.threshold is None else after.about.threshold
    variants = timed_variants(before, after)
    ratios = {name: time_ratio(*pair) for name, pair in variants.items()}
    times = []
    for name, (old, new) in variants.items():
        ratio, (slower, result) = ratios[name], (new, after) if new.seconds > old.seconds else (old, before)
        # On a machine that was otherwise idle, threads that wait for a core are the code's own doing.
        is_excused = result.provenance.busy and _waiting_explains(slower, max(ratio.value, 1 / ratio.value))
        judged = "cannot tell" if is_excused else outcome(ratio, threshold, tests)
        times.append(TimeChange(name, old.seconds, new.seconds, ratio.value, ratio.interval(), judged))
    regressions = [*_breakages(before, after)]
    regressions += [
        f"{time.variant} takes {time.ratio:.2f}× as long, above the threshold of {100 * threshold:g}%"
        for time in times
        if time.outcome == "regression"
    ]
    headline = _headline(before, after, ratios)
    metrics = [
        _metric_change(old, new, ratios.get(old.name.rpartition(".")[0]) if "." in old.name else headline)
        for old, new in shared_metrics(before, after)
    ]
    return CaseChange(before, after, threshold, times, headline, metrics, regressions)


def _waiting_explains(slower: Timing, factor: float) -> bool:
    """What is left of a time without the waiting may still be doubled by the other programs, through the caches."""
    return slower.waited > _ALL_WAITING or (slower.waited > 0 and factor * (1 - slower.waited) < 2)


def outcome(ratio: Ratio, threshold: float, tests: int) -> Outcome:
    # Bonferroni's bound holds however the cases depend on each other, and those of one worker do.
    strict = ratio.interval(1 - (1 - CONFIDENCE) / tests)
    # Sameness is two one-sided tests, of which only one can err.
    plain = ratio.interval(2 * CONFIDENCE - 1)
    if plain is None or strict is None:
        return "cannot tell"
    if strict[0] > 1:
        return "regression" if ratio.value > 1 + threshold else "slower"
    if strict[1] < 1:
        return "faster"
    return "no change" if 1 / (1 + threshold) <= plain[0] and plain[1] <= 1 + threshold else "cannot tell"


def _breakages(before: Result, after: Result) -> Iterator[str]:
    if before.status == "ok" and after.status != "ok":
        reason = (after.message or "").partition("\n")[0]
        yield f"was ok, and now has the status {after.status}" + (f": {reason}" if reason else "")
    elif before.verdict == "pass" and after.verdict == "fail":
        yield "a pass became a fail"
    else:
        for name, verdict in before.verdicts.items():
            if verdict == "pass" and after.verdicts.get(name) == "fail":
                yield f"a pass of {name} became a fail"


def _headline(before: Result, after: Result, ratios: dict[str, Ratio]) -> Ratio | None:
    """The formula as written, since the best interface may differ between the sides. Else the best plan."""
    interfaces = [name for name in before.verdicts if name in after.verdicts]
    preferred = ["operator", *interfaces, "positive", *ratios]
    return next((ratios[name] for name in preferred if name in ratios), None)


def shared_metrics(before: Result, after: Result) -> list[tuple[Metric, Metric]]:
    theirs = {(metric.name, metric.unit): metric for metric in after.metrics}
    return [(old, new) for old in before.metrics if (new := theirs.get((old.name, old.unit)))]


def _metric_change(old: Metric, new: Metric, time: Ratio | None) -> MetricChange:
    ratio, interval = new.value / old.value if min(old.value, new.value) > 0 else None, None
    if ratio and time and old.name.rpartition(".")[2] in ("time", *_RATES):
        interval = replace(time, value=ratio).interval()
    way = direction(old.value, new.value, old.higher_is_better)
    return MetricChange(old.name, old.unit, old.higher_is_better, old.value, new.value, ratio, interval, way)


def direction(before: float, after: float, higher_is_better: bool) -> Direction:
    return "same" if before == after else "better" if (after > before) == higher_is_better else "worse"
