"""How many fresh workers share a case. Each has a speed of its own, which no number of samples from one can show."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from ..experiments.interface import Options

MOST_WORKERS = 5
# Of three, one slow worker can hide a change of 30%. Only a series that is long already has so few.
FEWEST_FOR_ALL, FEWEST_FOR_SOME = 4, 3
# Every worker compiles and checks anew. So unless workers are asked for, those after the first are held to a budget.
# One may spend this on compiling a rival.
SECONDS_TO_COMPILE = 3.0
# On calls and checks: this for a whole series, or else less for part of one that is long already.
SECONDS_TO_CALL_ALL, SECONDS_TO_CALL_SOME = 1.0, 0.25
# There are more than the fewest only if they take no longer than this together.
SECONDS_IN_ALL = 3.0

# A rival on an input, by its index.
Entry = tuple[int, str]


def fixed_workers(options: Options, is_series: bool, is_interleaved: bool) -> int | None:
    """None leaves it to `plan_spread`."""
    if options.verify_only:
        return 1
    if is_series and not (options.workers or options.repeats or is_interleaved):
        return None
    workers = options.workers or (MOST_WORKERS if is_series or is_interleaved else 1)
    return min(workers, options.repeats or workers)


@dataclass(frozen=True)
class Cost:
    """The seconds that an entry would take in another worker."""

    # Loading and compiling, which the rival's other inputs profit from.
    preparing: float
    calling: float


@dataclass(frozen=True)
class Spread:
    workers: int
    entries: frozenset[Entry]


def plan_spread(costs: Mapping[Entry, Cost], start_up: float) -> Spread:
    """The quickest entries, for as long as there is time. The others stay with the first worker."""
    ordered = sorted(costs, key=lambda entry: costs[entry].calling)
    spent = list(accumulate(costs[entry].calling for entry in ordered))
    is_short = max(spent, default=0) <= SECONDS_TO_CALL_ALL
    budget, fewest = (SECONDS_TO_CALL_ALL, FEWEST_FOR_ALL) if is_short else (SECONDS_TO_CALL_SOME, FEWEST_FOR_SOME)
    quick = [entry for entry, seconds in zip(ordered, spent, strict=True) if seconds <= budget]
    preparing: dict[str, float] = defaultdict(float)
    for index, name in quick:
        preparing[name] += costs[index, name].preparing
    entries = frozenset((index, name) for index, name in quick if preparing[name] <= SECONDS_TO_COMPILE)
    if not entries:
        return Spread(1, entries)
    each = start_up + sum(costs[entry].preparing + costs[entry].calling for entry in entries)
    return Spread(max(fewest, min(MOST_WORKERS, 1 + int(SECONDS_IN_ALL / each))), entries)
