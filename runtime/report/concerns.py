"""What a reader must know before quoting a figure: failures, noise, a busy machine, and no check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import quantiles

from ..results.model import Result

# Samples are noisy where their quartiles lie further apart than this share of their median.
NOISY_SPREAD = 0.2
# For imported results that have statistics and no samples.
NOISY_CV_PERCENT = 15
FEWEST_SAMPLES_TO_JUDGE = 3

# The gravest first.
MEANINGS = {
    "wrong": "gave a wrong answer, and got no time",
    "crashed": "killed the worker, and got no time",
    "timeout": "ran past the time limit, and got no time",
    "error": "raised an error, and got no time",
    "busy": "ran while other processes were using the machine",
    "crowded": "had threads that waited for a core, which makes a time too long",
    "noisy": "had samples that vary widely",
    "inconclusive": "got no verdict",
    "unchecked": "had nothing to be checked against",
    "imported": "came from another tool, and went unchecked by specc",
}
FAILURES = ("wrong", "crashed", "timeout", "error")


@dataclass(frozen=True)
class Concern:
    name: str
    # Each result with what is to be said of it.
    cases: list[tuple[Result, str]]

    @property
    def sentence(self) -> str:
        return f"{len(self.cases):,} result{'s' * (len(self.cases) != 1)} {MEANINGS[self.name]}"

    @property
    def is_failure(self) -> bool:
        return self.name in FAILURES


def concerns(results: Sequence[Result]) -> list[Concern]:
    found = {name: Concern(name, []) for name in MEANINGS}
    for result in results:
        for name, remark in _concerns_of(result):
            found[name].cases.append((result, remark))
    return [concern for concern in found.values() if concern.cases]


def flags(result: Result) -> list[str]:
    """The words that stand beside a result's figures."""
    return [name for name, _ in _disturbances(result)]


def _disturbances(result: Result) -> Iterator[tuple[str, str]]:
    if result.status != "ok":
        return
    if result.provenance.busy:
        yield "busy", ""
    elif any(record.crowded for record in result.variants.values()):
        yield "crowded", ""
    if noise := _noise(result):
        yield "noisy", noise


def _concerns_of(result: Result) -> Iterator[tuple[str, str]]:
    if result.status in FAILURES:
        yield result.status, result.message or ""
    yield from _disturbances(result)
    if result.verdict == "inconclusive":
        yield "inconclusive", result.message or ""
    if result.imported:
        yield "imported", f"from {result.imported}"
    elif result.status == "ok" and not result.checked:
        yield "unchecked", ""


def _noise(result: Result) -> str | None:
    if not result.samples:
        variation = result.metric("cv_percent") or 0
        return f"its coefficient of variation is {variation:.0f}%" if variation > NOISY_CV_PERCENT else None
    spreads = [
        (_spread(samples), name)
        for name, samples in result.samples.items()
        # The range bounds the quartiles, and needs no sorting.
        if len(samples) >= FEWEST_SAMPLES_TO_JUDGE and max(samples) > (1 + NOISY_SPREAD) * min(samples)
    ]
    spread, name = max(spreads) if spreads else (0, "")
    return f"the quartiles of {name} are {spread:.0%} of its median apart" if spread > NOISY_SPREAD else None


def _spread(samples: Sequence[float]) -> float:
    low, middle, high = quantiles(samples, n=4, method="inclusive")
    return (high - low) / middle
