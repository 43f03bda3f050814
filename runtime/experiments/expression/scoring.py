"""Slowdown, loss and verdicts, and which samples they still need."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean, median

from ...results.model import Metric, Result, VariantRecord, Verdict
from ..interface import Assessment, Round
from .diagnosis import Diagnosis, is_probe
from .statistics import Estimate, log_ratio, quantile

POSITIVE, NEGATIVE = REFERENCES = ("positive", "negative")
PASSING_LOSS = 0.05
# How long to wait for any gap between the references, and then for their quartiles to come apart.
ROUNDS_TO_FIND_A_GAP = 30
ROUNDS_TO_SEPARATE = 150
# A check that had to allow this much says little.
WEAK_TOLERANCE = 0.1
_BEST_FIRST: tuple[Verdict, ...] = ("pass", "inconclusive", "fail")


def plain_slowdown(samples: Sequence[float], positive: Sequence[float]) -> float:
    return (median(samples) - median(positive)) / median(positive)


def slowdown(samples: Sequence[float], positive: Sequence[float]) -> float:
    return plain_slowdown(samples, positive) if quantile(positive, 75) <= quantile(samples, 25) else 0.0


class _Evidence:
    """What the rounds so far say, with confidence."""

    def __init__(self, rounds: Sequence[Round]) -> None:
        self._rounds = rounds
        self.samples = {name: [times[name] for times in rounds if name in times] for name in rounds[0]}
        self.full_slowdown = slowdown(self.samples[NEGATIVE], self.samples[POSITIVE])

    @cached_property
    def gap(self) -> Estimate:
        """Only on demand: an interval needs SciPy, and a fixed count of samples needs no interval."""
        return self.ratio(NEGATIVE)

    @property
    def gap_is_real(self) -> bool:
        return self.gap.value > self.gap.margin

    @property
    def separated(self) -> bool:
        return self.gap_is_real and self.full_slowdown > 0

    def ratio(self, name: str) -> Estimate:
        """Against the positive reference of the same round, so that drift cancels."""
        return log_ratio([times[name] / times[POSITIVE] for times in self._rounds if {name, POSITIVE} <= times.keys()])

    def line(self) -> Estimate:
        """The log ratio at which an interface has exactly the passing loss."""
        share = PASSING_LOSS * math.exp(self.gap.value)
        ratio = 1 - PASSING_LOSS + share
        return Estimate(math.log(ratio), self.gap.margin * share / ratio, self.gap.count)

    def _over_line(self, name: str) -> Estimate:
        """The log of an interface's time over the time at which it would just pass."""
        own = [times for times in self._rounds if name in times]
        if all(NEGATIVE in times for times in own):
            # Round by round, the noise of a far quicker positive reference counts for as little as it matters.
            passing = [(1 - PASSING_LOSS) * times[POSITIVE] + PASSING_LOSS * times[NEGATIVE] for times in own]
            return log_ratio([times[name] / limit for times, limit in zip(own, passing, strict=True)])
        ratio, line = self.ratio(name), self.line()
        return Estimate(ratio.value - line.value, math.hypot(ratio.margin, line.margin), ratio.count)

    def verdict(self, name: str) -> Verdict:
        """The loss's confidence interval lies on one side of 0.05 just when the ratio's does of the line."""
        excess = self._over_line(name)
        # The medians are what gets published, so they must agree.
        loss = plain_slowdown(self.samples[name], self.samples[POSITIVE]) / self.full_slowdown
        if excess.value + excess.margin <= 0 and loss <= PASSING_LOSS:
            return "pass"
        if excess.value - excess.margin > 0 and loss > PASSING_LOSS:
            return "fail"
        return "inconclusive"

    def worth_of_sample(self, estimate: Estimate, *timed: str) -> float:
        """How fast timing these variants again would shrink the estimate's variance, for each second."""
        return estimate.margin**2 / estimate.count / sum(median(self.samples[name]) for name in timed)


def _program(name: str, variant: VariantRecord) -> tuple[str | None, ...]:
    return variant.source.replace(f"def {name}(", "def ("), variant.framework, variant.mode


class LossJudge:
    def __init__(self, variants: Mapping[str, VariantRecord]) -> None:
        self._variants = variants
        self._interfaces = [name for name in variants if name not in REFERENCES and not is_probe(name)]
        self._same_references = len({_program(name, variants[name]) for name in REFERENCES}) == 1

    def in_doubt(self, rounds: Sequence[Round]) -> list[str]:
        return list(dict.fromkeys([*self._verdicts_in_doubt(rounds), *Diagnosis(self._variants, rounds).in_doubt()]))

    def _verdicts_in_doubt(self, rounds: Sequence[Round]) -> list[str]:
        if self._same_references:
            return []
        evidence = _Evidence(rounds)
        if not evidence.separated:
            patience = ROUNDS_TO_SEPARATE if evidence.gap_is_real else ROUNDS_TO_FIND_A_GAP
            return [*REFERENCES, *self._interfaces] if evidence.gap.count < patience else []
        doubtful = [name for name in self._interfaces if evidence.verdict(name) == "inconclusive"]
        if not doubtful:
            return []
        worth = min(evidence.worth_of_sample(evidence.ratio(name), name, POSITIVE) for name in doubtful)
        if evidence.worth_of_sample(evidence.line(), NEGATIVE) >= worth:
            return [*REFERENCES, *doubtful]
        return [POSITIVE, *doubtful]

    def assess(self, rounds: Sequence[Round], fixed_count: bool) -> Assessment:
        evidence = _Evidence(rounds)
        positive, full = evidence.samples[POSITIVE], evidence.full_slowdown
        has_loss = not self._same_references and (full > 0 if fixed_count else evidence.separated)
        verdicts: dict[str, Verdict] = {}
        figures: dict[str, dict[str, float]] = {}
        for name in self._interfaces:
            slower = slowdown(evidence.samples[name], positive)
            if not has_loss:
                verdicts[name] = "inconclusive"
            elif fixed_count:
                verdicts[name] = "pass" if slower / full <= PASSING_LOSS else "fail"
            else:
                verdicts[name] = evidence.verdict(name)
            if verdicts[name] == "fail":
                # Where only the interval could show the difference, the quartile test must not hide it.
                slower = plain_slowdown(evidence.samples[name], positive)
            figures[name] = {"slowdown": slower, "loss": slower / full} if has_loss else {"slowdown": slower}

        best = min(verdicts, key=lambda name: (_BEST_FIRST.index(verdicts[name]), figures[name]["slowdown"]))
        named = {**figures[best], f"{NEGATIVE}.slowdown": full}
        named |= {f"{name}.{figure}": value for name in figures for figure, value in figures[name].items()}
        metrics = [Metric(name, value, "", False) for name, value in named.items()]
        metrics.append(Metric("time", median(evidence.samples[best]), "s", False))
        as_written = evidence.samples.get("operator", evidence.samples[best])
        metrics.append(Metric("plan_speedup", median(as_written) / median(positive), "×", False))
        diagnosis = Diagnosis(self._variants, rounds)
        message = self._remarks(has_loss, verdicts[best], len(rounds))
        return Assessment([*metrics, *diagnosis.metrics()], verdicts[best], verdicts, message, [*diagnosis.findings()])

    def _remarks(self, has_loss: bool, verdict: Verdict, rounds: int) -> str | None:
        remarks = []
        if self._same_references:
            remarks.append("the two references are the same program")
        elif not has_loss:
            remarks.append("the negative reference is not measurably slower than the positive one")
        elif verdict == "inconclusive":
            remarks.append(f"after {rounds} rounds the loss could still be on either side of {PASSING_LOSS}")
        if self._variants[POSITIVE].fell_back:
            remarks.append("these values are too ill-conditioned for the fast plan, so its fallback was timed too")
        if any((variant.tolerance or 0) > WEAK_TOLERANCE for variant in self._variants.values()):
            remarks.append("rounding errors are as large as a result here, so its check is weak")
        return "; ".join(remarks) or None


def suite_scores(results: Sequence[Result]) -> dict[str, float]:
    verdicts = [result.verdict for result in results]
    scores: dict[str, float] = {
        "passed": verdicts.count("pass"),
        "failed": verdicts.count("fail"),
        "inconclusive": verdicts.count("inconclusive"),
    }
    if losses := [loss for result in results if (loss := result.metric("loss")) is not None]:
        scores["mean_loss"] = fmean(losses)
    return scores
