"""A comparison as headings, sentences and tables of plain text, which each format then sets in its own way."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...results.compare import Comparison, Contrast
from ...results.compare.changes import CaseChange, Interval
from ...results.compare.comparison import Mean, Suite
from ...results.model import Result
from ...units import format_point, format_seconds
from ..summary import framework_title, outcome, setting_phrases

LEGEND = (
    "A ratio is after over before, so for a time, below 1 is faster. Intervals have 95% confidence. A time is called "
    "slower or faster only if that holds after allowing for the number of times compared, and a regression if it is "
    "also above the threshold. “Cannot tell” means that the noise could hide a change as large as the threshold."
)


@dataclass(frozen=True)
class Block:
    title: str
    sentences: Sequence[str] = ()
    headers: Sequence[str] = ()
    # A row's last cell is its judgement, where it has one.
    rows: Sequence[Sequence[str]] = ()
    # Shown only on request.
    is_detail: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    summary: str
    blocks: list[Block] = field(default_factory=list)


def sections(comparison: Comparison) -> list[Section]:
    return [
        Section(
            f"{comparison.baseline} → {contrast.name}",
            _summary(contrast, comparison.threshold),
            [block for block in _blocks(comparison, contrast) if block.sentences or block.rows],
        )
        for contrast in comparison.contrasts
    ]


def _summary(contrast: Contrast, threshold: float) -> str:
    count = len(contrast.regressions)
    outcomes = Counter(time.outcome for case in contrast.cases for time in case.times)
    sentences = [f"{count or 'No'} regression{'s' * (count != 1)} at a threshold of {100 * threshold:g}%."]
    if not count and not any(time.interval for case in contrast.cases for time in case.times):
        sentences = ["No time could be tested for a regression: that takes two samples or more on both sides."]
    if outcomes:
        sentences.append(f"Times: {', '.join(f'{number} {name}' for name, number in outcomes.most_common())}.")
    return " ".join([*sentences, *_mean(contrast.mean)])


def _mean(mean: Mean | None) -> list[str]:
    if mean is None:
        return []
    interval = f" ({_interval(mean.interval)})" if mean.interval else ""
    cases = f"{mean.cases} shared{', unchecked' * (not mean.checked)} case{'s' * (mean.cases != 1)}"
    left_out = f", leaving out {mean.left_out} unchecked" if mean.left_out else ""
    return [f"Geometric mean of the time ratios over {cases}{left_out}: {mean.ratio:.3f}×{interval}."]


def _blocks(comparison: Comparison, contrast: Contrast) -> Iterator[Block]:
    yield Block("Regressions", [f"{_title(result)}: {reason}" for result, reason in contrast.regressions])
    passed_over = [f"{path} was passed over: {reason}" for path, reason in comparison.unreadable.items()]
    yield Block("Take care", [*contrast.notes, *passed_over])
    for suite in contrast.suites:
        title = _suite_title(suite)
        scores = [
            f"{score.name}: {_number(score.before)} → {_number(score.after)} ({score.direction})"
            for score in suite.scores
        ]
        mean = _mean(suite.mean) if len(contrast.suites) > 1 else []
        headers = "spec", "case", "variant", "before", "after", "ratio", "interval", "outcome"
        yield Block(title, [*mean, *scores], headers, [row for case in suite.cases for row in _time_rows(case)])
        headers = "spec", "case", "metric", "before", "after", "ratio", "interval", "direction"
        rows = [row for case in suite.cases for row in _metric_rows(case)]
        # Some scenarios have nothing but metrics.
        has_times = any(case.times for case in suite.cases)
        yield Block(f"Metrics of {title}", (), headers, rows, is_detail=has_times)
    for name, results in ((comparison.baseline, contrast.only_before), (contrast.name, contrast.only_after)):
        rows = [(each.spec, format_point(each.case), _described(each), each.status) for each in results]
        yield Block(f"Only in {name}", (), ("spec", "case", "of", "status"), rows)


def _title(result: Result) -> str:
    return " ".join(filter(None, [result.spec, format_point(result.case), "on", framework_title(result)]))


def _described(result: Result) -> str:
    return ", ".join([framework_title(result), *setting_phrases(result)])


def _suite_title(suite: Suite) -> str:
    before, after = suite.cases[0].before, suite.cases[0].after
    frameworks = " → ".join(dict.fromkeys([framework_title(before), framework_title(after)]))
    return ", ".join([frameworks, *(phrase for phrase in setting_phrases(before) if phrase in setting_phrases(after))])


def _time_rows(case: CaseChange) -> Iterator[Sequence[str]]:
    place = case.before.spec, format_point(case.before.case)
    before, after = outcome(case.before), outcome(case.after)
    has_changed = (case.before.status, case.before.verdicts) != (case.after.status, case.after.verdicts)
    if has_changed or not (case.times or case.metrics):
        yield *place, "", before, after, "", "", "regression" if case.regressions else ""
    for time in case.times:
        seconds = _seconds(time.before, case.before), _seconds(time.after, case.after)
        yield *place, time.variant, *seconds, f"{time.ratio:.3f}×", _interval(time.interval), time.outcome


def _seconds(seconds: float, result: Result) -> str:
    """Of imported results, a note says it once for all."""
    return format_seconds(seconds) + " unchecked" * (not result.checked and not result.imported)


def _metric_rows(case: CaseChange) -> Iterator[Sequence[str]]:
    place = case.before.spec, format_point(case.before.case)
    for metric in case.metrics:
        name = f"{metric.name} {'↑' if metric.higher_is_better else '↓'}"
        values = (f"{_number(value)} {metric.unit}".strip() for value in (metric.before, metric.after))
        ratio = "" if metric.ratio is None else f"{metric.ratio:.3f}×"
        yield *place, name, *values, ratio, _interval(metric.interval), metric.direction


def _interval(interval: Interval) -> str:
    return " to ".join(_number(end) if end >= 99.5 else f"{end:#.3g}" for end in interval or ())


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}"
