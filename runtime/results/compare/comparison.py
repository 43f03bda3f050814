"""Each side against the first: its cases, their geometric mean, and the scores over what they share."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import geometric_mean

from ...errors import BadCall
from ..model import Result
from ..scores import suite_scores
from .changes import CaseChange, Direction, Interval, case_change, direction, shared_metrics, timed_variants
from .pairing import Pairing, case_key, differences, machine_difference, pair_up
from .ratios import ASSUMED_SPREAD
from .sides import Side

DEFAULT_THRESHOLD = 0.1
_LOWER_IS_BETTER = ("failed", "inconclusive", "mean_loss")


@dataclass(frozen=True)
class Mean:
    """The geometric mean of time ratios."""

    ratio: float
    interval: Interval
    cases: int
    # False where no case was checked on both sides, as with imported results: it is then of the unchecked ones.
    checked: bool
    # Unchecked cases that it leaves out.
    left_out: int


@dataclass(frozen=True)
class ScoreChange:
    name: str
    before: float
    after: float
    direction: Direction


@dataclass(frozen=True)
class Suite:
    """The shared cases of one kind, framework and settings."""

    cases: list[CaseChange]
    mean: Mean | None
    scores: list[ScoreChange]


@dataclass(frozen=True)
class Contrast:
    """One side against the baseline."""

    name: str
    suites: list[Suite]
    mean: Mean | None
    only_before: list[Result]
    only_after: list[Result]
    notes: list[str]
    # Cases that were ok, for which a folder holds only what a later run should have replaced.
    outdated: list[tuple[Result, str]]

    @property
    def cases(self) -> list[CaseChange]:
        return [case for suite in self.suites for case in suite.cases]

    @property
    def regressions(self) -> list[tuple[Result, str]]:
        absent = [(result, "was ok, and now is absent") for result in self.only_before if result.status == "ok"]
        return [*((case.after, reason) for case in self.cases for reason in case.regressions), *absent, *self.outdated]


@dataclass(frozen=True)
class Comparison:
    baseline: str
    threshold: float
    contrasts: list[Contrast]
    # Each results file that was passed over, with the reason.
    unreadable: dict[str, str]

    @property
    def regressed(self) -> bool:
        return any(contrast.regressions for contrast in self.contrasts)


def parse_threshold(given: str | float | None) -> float:
    """A bare 5 could be 5% or five times as slow, so it is refused."""
    text = str(DEFAULT_THRESHOLD if given is None else given).strip()
    with suppress(ValueError):
        number = float(text.removesuffix("%"))
        if 0 <= number < (math.inf if text.endswith("%") else 1):
            return number / 100 if text.endswith("%") else number
    raise BadCall(f"the threshold is a percentage such as 5%, or a fraction below 1 such as 0.05, not {text!r:.40}")


def compare_sides(sides: Sequence[Side], threshold: float = DEFAULT_THRESHOLD) -> Comparison:
    """Raises BadCall where a side shares nothing with the first."""
    baseline, *others = sides
    pairings = [pair_up(baseline.results, side.results) for side in others]
    tests = sum(len(timed_variants(*pair)) for pairing in pairings for pair in pairing.pairs)
    contrasts = []
    for side, pairing in zip(others, pairings, strict=True):
        if not any(result.status == "ok" for pair in pairing.pairs for result in pair):
            raise BadCall(f"there is nothing to compare: {baseline.name} and {side.name} {_why_nothing(pairing)}")
        cases = [case_change(before, after, threshold, tests) for before, after in pairing.pairs]
        notes = [*differences(pairing.pairs), *_lone_workers(pairing)]
        unpaired = pairing.only_before, pairing.only_after
        outdated = list(_outdated(baseline, side, pairing))
        contrasts.append(Contrast(side.name, list(_suites(cases)), _mean(cases), *unpaired, notes, outdated))
    unreadable = {str(path): reason for side in sides for path, reason in side.unreadable.items()}
    return Comparison(baseline.name, threshold, contrasts, unreadable)


def require_fit_for_gate(comparison: Comparison, allow_different_machines: bool) -> None:
    for path, reason in comparison.unreadable.items():
        raise BadCall(f"the gate would judge older results in place of {path}, which cannot be read: {reason}")
    for contrast in comparison.contrasts:
        if all(case.before == case.after for case in contrast.cases):
            raise BadCall(f"nothing to compare: {comparison.baseline} and {contrast.name} are the same results")
        for case in () if allow_different_machines else contrast.cases:
            if difference := machine_difference(case.before, case.after):
                raise BadCall(f"{difference}. To gate on them all the same, add --allow-different-machines")
        times = [time for case in contrast.cases for time in case.times]
        if not comparison.regressed and not any(time.interval for time in times):
            cause = "no case has two samples or more on both sides"
            raise BadCall(f"the gate can test no time of {comparison.baseline} and {contrast.name}: {cause}")


def _outdated(baseline: Side, side: Side, pairing: Pairing) -> Iterator[tuple[Result, str]]:
    for before, after in pairing.pairs:
        if before.status == after.status == "ok" and not baseline.overtaken(before) and (why := side.overtaken(after)):
            yield after, f"was ok, and {why}"


def _lone_workers(pairing: Pairing) -> Iterator[str]:
    times = [sides for pair in pairing.pairs for sides in timed_variants(*pair).values()]
    if count := sum(any(len(side.logs) == 1 and side.variance for side in sides) for sides in times):
        yield (
            f"{count} of {len(times)} times come from one process, so processes are assumed to differ by "
            f"{ASSUMED_SPREAD:.0%}: `specc run --workers 5` measures that instead"
        )
    if count := sum(any(side.variance is None for side in sides) for sides in times):
        yield f"{count} of {len(times)} times have no interval, as a side has fewer than two samples"


def _why_nothing(pairing: Pairing) -> str:
    if pairing.pairs:
        return "share no case that ran"
    if {case_key(result) for result in pairing.only_before} & {case_key(result) for result in pairing.only_after}:
        return "have other frameworks or labels: choose which to compare with --framework A,B or --label"
    return "share no spec and case"


def _suites(cases: Sequence[CaseChange]) -> Iterator[Suite]:
    groups: dict[object, list[CaseChange]] = defaultdict(list)
    for case in cases:
        sides = tuple((each.settings, each.provenance.machine) for each in (case.before, case.after))
        groups[case.before.kind, case.before.framework, sides].append(case)
    return (Suite(own, _mean(own), _scores(own)) for own in groups.values())


def _mean(cases: Sequence[CaseChange]) -> Mean | None:
    """An unchecked time may be that of a wrong answer, so it never moves a mean of checked ones."""
    timed = [case.headline for case in cases if case.headline]
    checked = [case.headline for case in cases if case.headline and case.checked]
    if not (ratios := checked or timed):
        return None
    # Cases share workers and drift, so their errors are not taken to cancel.
    intervals = [interval for ratio in ratios if (interval := ratio.interval())]
    interval = None
    if len(intervals) == len(ratios):
        interval = geometric_mean(low for low, _ in intervals), geometric_mean(high for _, high in intervals)
    return Mean(
        geometric_mean(ratio.value for ratio in ratios), interval, len(ratios), bool(checked), len(timed) - len(ratios)
    )


def _scores(cases: Sequence[CaseChange]) -> list[ScoreChange]:
    """Over the cases that are ok on both sides, and of those the metrics that both have."""
    ours, theirs = [], []
    for case in cases:
        if case.before.status == case.after.status == "ok":
            metrics = shared_metrics(case.before, case.after)
            ours.append(replace(case.before, metrics=[old for old, _ in metrics], checked=case.checked))
            theirs.append(replace(case.after, metrics=[new for _, new in metrics], checked=case.checked))
    before, after = ({score.name: score.value for score in suite_scores(side)} for side in (ours, theirs))
    return [
        ScoreChange(name, value, after[name], direction(value, after[name], name not in _LOWER_IS_BETTER))
        for name, value in before.items()
        if name in after
    ]
