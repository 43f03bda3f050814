"""Estimates from a few noisy timings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, quantiles

# On each side, at each look. Over all the looks of a case, simulation puts wrong verdicts under 2%.
ERROR_RATE = 0.005
TRIMMED_SHARE = 0.2


@dataclass(frozen=True)
class Estimate:
    value: float
    # Half the width of its confidence interval.
    margin: float
    count: int


def quantile(samples: Sequence[float], percent: int) -> float:
    """Interpolated as `numpy.percentile` does."""
    if len(samples) == 1:
        return samples[0]
    return quantiles(samples, n=4, method="inclusive")[(25, 50, 75).index(percent)]


def log_ratio(ratios: Sequence[float]) -> Estimate:
    """The trimmed mean with Tukey and McLaughlin's interval, which an interrupted sample does not widen."""
    logs = sorted(map(math.log, ratios))
    count = len(logs)
    if count == 1:
        return Estimate(logs[0], math.inf, count)
    # Trimming five or six samples would leave too few to say anything.
    cut = int(count * TRIMMED_SHARE) if count > 6 else 0
    kept = logs[cut : count - cut]
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre = fmean(winsorised)
    squares = sum((value - centre) ** 2 for value in winsorised)
    standard_error = math.sqrt(squares / (len(kept) * (len(kept) - 1)))
    return Estimate(fmean(kept), student_quantile(len(kept) - 1, ERROR_RATE) * standard_error, count)


@cache
def student_quantile(degrees_of_freedom: float, tail: float) -> float:
    from scipy.special import stdtrit  # Validating and rendering load this module, and need no SciPy.

    return float(stdtrit(degrees_of_freedom, 1 - tail))
